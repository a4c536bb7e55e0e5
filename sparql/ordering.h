#pragma once

#include <compare>
#include <span>
#include <vector>

#include "rdf/batch.h"

namespace weft::sparql {

struct SortColumn {
  std::span<const rdf::Term> values;
  bool descending = false;
};

/// The first `limit` of `rows` rows in the order of ORDER BY (section 15.1), made total. Ties keep their order.
rdf::Selection sorted_rows(std::span<const SortColumn> columns, size_t rows, size_t limit);

/// The same order, for two terms.
std::weak_ordering compare_in_order(rdf::Term a, rdf::Term b);

/// Sorted rows, among which other rows can be placed. Their terms must outlive it.
class Boundaries {
 public:
  Boundaries(std::vector<SortColumn> columns, size_t rows);

  /// The boundaries from `first` to before `last` tie with a row. Those before them come before it.
  struct Place {
    size_t first, last;
  };
  Place place(std::span<const SortColumn> columns, size_t row) const;

 private:
  /// Of a term of the first column that begins with `shared_text_`.
  rdf::Count key_of(rdf::Term term) const;
  std::weak_ordering compare(size_t boundary, std::span<const SortColumn> columns, size_t row) const;

  std::vector<SortColumn> columns_;
  /// What all terms of the first column begin with, if they are ordered by their text.
  std::string_view shared_text_;
  std::vector<rdf::Count> keys_;
  /// For each boundary, those that tie with it.
  std::vector<Place> ties_;
};

}  // namespace weft::sparql
