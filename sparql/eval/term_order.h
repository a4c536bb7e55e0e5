#pragma once

#include <compare>
#include <cstdint>

#include "rdf/term.h"

/// The order of ORDER BY, made total: unbound, blank nodes, IRIs, numbers (NaN first), booleans, durations, dates and
/// times by type, and then all other literals by their text. Equal values tie, however they are spelled.
namespace weft::sparql::eval {

/// A summary of a term that settles most comparisons. Terms are in the order of their keys where those differ.
struct SortKey {
  /// What is left to do about terms whose keys are equal.
  enum class Tie : uint8_t { Nothing, ReadMoreText, CompareTerms };
  static constexpr size_t kTextBytes = 7;

  uint64_t prefix = 0;
  uint8_t rank = 0;
  Tie tie = Tie::Nothing;
};

SortKey sort_key(rdf::Term term);
/// Among terms that are ordered by their text, have one rank, and agree in their first `offset` bytes.
SortKey text_sort_key(rdf::Term term, size_t offset);

/// For two terms whose keys are equal.
std::weak_ordering break_tie(rdf::Term a, rdf::Term b);

}  // namespace weft::sparql::eval
