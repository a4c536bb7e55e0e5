#include "federation/sql/scans/term_search.h"

namespace weft::federation::sql {
namespace {

constexpr size_t kMaxTuplesForARow = 256;

/// Continues each tuple in each of the ways. False if that makes too many.
bool multiply(std::vector<std::vector<RawValue>>& tuples, const std::vector<std::vector<RawValue>>& continuations) {
  if (tuples.size() * continuations.size() > kMaxTuplesForARow) return false;
  std::vector<std::vector<RawValue>> longer;
  for (const std::vector<RawValue>& tuple : tuples) {
    for (const std::vector<RawValue>& continuation : continuations) {
      std::vector<RawValue>& joined = longer.emplace_back(tuple);
      joined.insert(joined.end(), continuation.begin(), continuation.end());
    }
  }
  tuples = std::move(longer);
  return true;
}

size_t bytes_of(const RawValue& value) {
  if (const auto* blob = std::get_if<Blob>(&value)) return blob->bytes.size();
  return std::holds_alternative<std::string>(value) ? std::get<std::string>(value).size() : sizeof(int64_t);
}

}  // namespace

TermSearch::TermSearch(std::vector<SymbolicTerm> terms) : terms_(std::move(terms)) {
  for (const SymbolicTerm term : terms_) {
    for (size_t i = 0; i < term->columns.size(); ++i) {
      if (is_searchable(*term->columns[i])) {
        condition_.columns.push_back(term.column(i));
      } else {
        exact_ = false;
      }
    }
  }
}

TermSearch::Outcome TermSearch::add(std::span<const rdf::Term> row) {
  Tuples tuples(1);
  for (size_t i = 0; i < terms_.size() && !tuples.empty(); ++i) {
    const std::optional<Tuples> continuations = tuples_for(*terms_[i].form, row[i]);
    if (!continuations || !multiply(tuples, *continuations)) return Outcome::Unsearchable;
  }
  for (std::vector<RawValue>& tuple : tuples) {
    for (RawValue& value : tuple) bytes_ += bytes_of(condition_.values.emplace_back(std::move(value)));
  }
  return tuples.empty() ? Outcome::Impossible : Outcome::Added;
}

std::optional<TermSearch::Tuples> TermSearch::tuples_for(const TermTemplate& form, rdf::Term term) {
  const std::optional<std::vector<Spellings>> ways = ways_to_give(form, term);
  if (!ways) return std::nullopt;
  Tuples all;
  for (const Spellings& spellings : *ways) {
    Tuples tuples(1);
    for (size_t i = 0; i < spellings.size(); ++i) {
      const Column& column = *form.columns[i];
      if (!is_searchable(column)) continue;
      std::optional<std::vector<RawValue>> values = values_spelled(column, spellings[i]);
      if (!values) return std::nullopt;
      Tuples choices;
      for (RawValue& value : *values) {
        exact_ = exact_ && selects_exactly(column, value);
        choices.emplace_back().push_back(std::move(value));
      }
      if (!multiply(tuples, choices)) return std::nullopt;
    }
    std::ranges::move(tuples, std::back_inserter(all));
  }
  return all;
}

std::vector<KeyBlock> cut_keys(const std::vector<SymbolicTerm>& terms, const rdf::Batch& keys, const Dialect& dialect) {
  std::vector<KeyBlock> blocks;
  std::vector<rdf::Term> key(keys.columns.size());
  for (uint32_t row = 0; row < keys.rows;) {
    TermSearch search(terms);
    rdf::Selection added;
    for (; row < keys.rows && search.condition().values.size() < dialect.max_key_values &&
           search.bytes() < dialect.max_key_bytes;
         ++row) {
      for (size_t i = 0; i < key.size(); ++i) key[i] = keys.columns[i][row];
      const TermSearch::Outcome outcome = search.add(key);
      if (outcome == TermSearch::Outcome::Impossible) continue;
      if (outcome == TermSearch::Outcome::Unsearchable || search.condition().columns.empty()) return {KeyBlock()};
      added.push_back(row);
    }
    if (!added.empty()) blocks.push_back({search.condition(), search.is_exact() ? std::nullopt : std::optional(added)});
  }
  return blocks;
}

}  // namespace weft::federation::sql
