#pragma once

#include <optional>

#include "sparql/algebra.h"

namespace weft::sparql {

/// Section 18.2.1. It differs from `possible` in that a variable that is selected or grouped by is always in scope.
bool in_scope(const Pattern& pattern, const Variable& variable);

/// A variable that `expr` uses outside any EXISTS, and that is not in scope in `pattern`.
std::optional<Variable> variable_out_of_scope(const Pattern& pattern, const Expr& expr);

}  // namespace weft::sparql
