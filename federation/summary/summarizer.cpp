#include "federation/summary/summarizer.h"

#include <bit>

#include "federation/summary/iri_range.h"

namespace weft::federation {
namespace {

constexpr size_t kMostSampled = 2048;
constexpr size_t kMostOrigins = 256;

std::string_view origin_of(std::string_view iri) {
  const size_t host = iri.find("//");
  return host == std::string_view::npos ? iri.substr(0, iri.find(':')) : iri.substr(0, iri.find('/', host + 2));
}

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
  kinds_.has_blank_nodes |= term.is_blank();
  kinds_.has_literals |= term.is_literal();
  if (term.is_iri()) add_iri(term.text());
  if (std::countl_zero(term.hash()) >= dropped_bits_) sample_.insert(term.hash());
  if (sample_.size() <= kMostSampled) return;
  ++dropped_bits_;
  erase_if(sample_, [this](uint32_t hash) { return std::countl_zero(hash) < dropped_bits_; });
}

void Summarizer::End::add_iri(std::string_view iri) {
  if (prefixes_.size() == 1 && iri.starts_with(prefixes_.begin()->second)) return;
  if (const auto known = prefixes_.find(origin_of(iri)); known != prefixes_.end()) {
    known->second.resize(common_prefix(known->second, iri).size());
  } else if (prefixes_.size() < kMostOrigins) {
    prefixes_.emplace(origin_of(iri), common_prefix(iri, iri));
  } else {
    prefixes_ = {{"", ""}};
  }
}

ValueSet Summarizer::End::values() const {
  ValueSet values = kinds_;
  for (const auto& [origin, prefix] : prefixes_) values.add_prefix(prefix);
  return values;
}

}  // namespace weft::federation
