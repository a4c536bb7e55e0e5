#pragma once

#include <cstddef>

/// What the parser refuses, so that no later stage runs out of stack or time.
namespace weft::sparql {

/// Braces, brackets and parentheses inside one another.
inline constexpr size_t kMaxNesting = 256;
/// The depth of a pattern or an expression. Each OPTIONAL, MINUS, BIND or arithmetic operator of a chain adds one.
inline constexpr size_t kMaxDepth = 1000;
/// Triple patterns and other operands joined in one group.
inline constexpr size_t kMaxJoinOperands = 2000;
/// In the whole query.
inline constexpr size_t kMaxExists = 2000;
/// Variables, constants and calls in all the expressions of a query.
inline constexpr size_t kMaxExpressionOperands = 250'000;

}  // namespace weft::sparql
