#pragma once

#include <vector>

#include "sparql/algebra.h"

namespace weft::sparql {

/// The top of a pattern, taken apart into the clauses of one query. It points into the pattern.
struct Clauses {
  const Slice* slice = nullptr;
  bool distinct = false, reduced = false;
  std::vector<Variable> columns;
  const OrderBy* order = nullptr;
  /// The columns that are `(expression AS ?variable)`.
  std::vector<const Extend*> computed;
  /// These three are set only together with `group`.
  const Values* trailing_values = nullptr;
  ExprPtr having;
  std::vector<const Extend*> computed_keys;
  const Group* group = nullptr;
  PatternPtr where;
};

/// Whether only a sub-select can express the top of `pattern`.
bool needs_select(const Pattern& pattern);
/// If `pattern` has no Project of its own, the columns are all that it binds.
Clauses select_clauses(const PatternPtr& pattern);
/// For ASK, CONSTRUCT and DESCRIBE.
Clauses modifier_clauses(const PatternPtr& pattern);

}  // namespace weft::sparql
