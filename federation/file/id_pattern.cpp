#include "federation/file/id_pattern.h"

#include <algorithm>

namespace weft::federation {

IdPattern::IdPattern(const QuadStore& store, const sparql::TriplePattern& pattern)
    : table_(pattern.graph ? &store.named_graphs : &store.default_graph) {
  const std::array slots = {&pattern.subject, &pattern.predicate, &pattern.object,
                            pattern.graph ? &*pattern.graph : nullptr};
  for (const Position position : kPositions) {
    if (slots[position] == nullptr) continue;
    variables_[position] = slots[position]->variable();
    if (const rdf::OwnedTerm* term = slots[position]->term()) {
      constants_[position] = store.dictionary.find(term->get());
      constant_positions_.set(position);
      has_unknown_constant_ |= constants_[position] == kNoTerm;
    }
  }
}

Position IdPattern::first_occurrence(Position position) const {
  if (variables_[position] == nullptr) return position;
  return *std::ranges::find_if(kPositions, [&](Position other) {
    return variables_[other] != nullptr && *variables_[other] == *variables_[position];
  });
}

std::span<const IdQuad> IdPattern::candidates() const {
  if (has_unknown_constant_) return {};
  return table_->index_for(constant_positions_).find(constants_, constant_positions_.count());
}

double IdPattern::distinct_values(Position position, size_t rows) const {
  if (rows <= 1 || constant_positions_[position]) return rows == 0 ? 0 : 1;
  return static_cast<double>(std::min(rows, table_->variety(constants_[kPredicate])[position]));
}

Estimate IdPattern::estimate() const {
  const std::span<const IdQuad> quads = candidates();
  size_t rows = quads.size();
  PositionOrder first{};
  std::ranges::transform(kPositions, first.begin(), [this](Position position) { return first_occurrence(position); });
  if (first != kPositions) {
    rows = std::ranges::count_if(quads, [&](const IdQuad& quad) {
      return std::ranges::all_of(kPositions,
                                 [&](Position position) { return quad[position] == quad[first[position]]; });
    });
  }
  return {static_cast<double>(rows), distinct_values(kSubject, rows), distinct_values(kObject, rows)};
}

double IdPattern::fan_out(Positions given) const {
  const size_t rows = candidates().size();
  auto expected = static_cast<double>(rows);
  for (const Position position : kPositions) {
    if (given[position] && rows != 0) expected /= distinct_values(position, rows);
  }
  return expected;
}

}  // namespace weft::federation
