#include "federation/summary/summarizer.h"

#include <bit>

namespace weft::federation {
namespace {

constexpr size_t kMostSampled = 2048;

}  // namespace

async::Task<> Summarizer::push(rdf::Batch batch) {
  const rdf::Columns triples(batch, std::array<rdf::Variable, 3>{"s", "p", "o"});
  const std::scoped_lock lock(mutex_);
  Predicate* predicate = nullptr;
  for (size_t row = 0; row < batch.rows; ++row) {
    if (row == 0 || triples.at(row, 1) != triples.at(row - 1, 1)) {
      const std::string_view name = triples.at(row, 1).text();
      const auto known = predicates_.find(name);
      predicate = known != predicates_.end() ? &known->second : &predicates_[std::string(name)];
    }
    ++predicate->rows;
    predicate->subjects.add(triples.at(row, 0));
    predicate->objects.add(triples.at(row, 2));
  }
  co_return;
}

void Summarizer::finish(Summary& summary) const {
  for (const auto& [name, seen] : predicates_) {
    summary.predicates[name] = {
        {seen.rows, std::min(seen.rows, seen.subjects.distinct()), std::min(seen.rows, seen.objects.distinct())},
        seen.subjects.values(),
        seen.objects.values()};
  }
}

void Summarizer::End::add(rdf::Term term) {
  values_.add(term);
  if (std::countl_zero(term.hash()) >= dropped_bits_) sample_.insert(term.hash());
  if (sample_.size() <= kMostSampled) return;
  ++dropped_bits_;
  erase_if(sample_, [this](uint32_t hash) { return std::countl_zero(hash) < dropped_bits_; });
}

}  // namespace weft::federation
