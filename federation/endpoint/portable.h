#pragma once

#include <optional>

#include "sparql/expression.h"

namespace weft::federation {

/// Whether every standard engine computes the same value as weft. They differ in the digits of a quotient, in how
/// they spell what they compute, and in whether they count characters or UTF-16 units.
bool is_portable(const sparql::ExprPtr& expr);

/// A condition that every standard engine can test, and that passes every row that `filter` does. May be null.
sparql::ExprPtr portable_filter(const sparql::ExprPtr& filter);

/// The text of a constant string that holds only ASCII letters, digits and `also_allowed`; else nothing.
std::optional<std::string_view> plain_text(const sparql::ExprPtr& expr, std::string_view also_allowed);

}  // namespace weft::federation
