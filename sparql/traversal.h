#pragma once

#include <functional>
#include <vector>

#include "sparql/algebra.h"

namespace weft::sparql {

using PatternMap = std::function<PatternPtr(const PatternPtr&)>;
using ExprMap = std::function<ExprPtr(const ExprPtr&)>;

/// The direct operands, without the patterns of any EXISTS.
std::vector<PatternPtr> children(const Pattern& pattern);
/// Those, and the pattern of each outermost EXISTS in the node's expressions.
std::vector<PatternPtr> subpatterns(const Pattern& pattern);
/// The expressions that this node itself holds.
std::vector<ExprPtr> expressions(const Pattern& pattern);
/// The direct arguments of a call; nothing for anything else.
std::vector<ExprPtr> arguments(const Expr& expr);

/// Each rebuilds one node around the mapped parts, and returns the same pointer if no part changed.
PatternPtr map_children(const PatternPtr& pattern, const PatternMap& map);
PatternPtr map_expressions(const PatternPtr& pattern, const ExprMap& map);
ExprPtr map_arguments(const ExprPtr& expr, const ExprMap& map);
/// Maps the pattern of each outermost EXISTS in `expr`.
ExprPtr map_exists(const ExprPtr& expr, const PatternMap& map);
PatternPtr map_subpatterns(const PatternPtr& pattern, const PatternMap& map);

/// Whether `test` holds for any node, at any depth, inside EXISTS too.
bool any_pattern(const PatternPtr& pattern, const std::function<bool(const Pattern&)>& test);
bool any_expr(const PatternPtr& pattern, const std::function<bool(const Expr&)>& test);

/// Renames every occurrence of every variable, at any depth, inside sub-selects, SERVICE and EXISTS too.
PatternPtr rename_variables(const PatternPtr& pattern, const std::function<Variable(const Variable&)>& rename);

}  // namespace weft::sparql
