#pragma once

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

}  // namespace weft::sparql
