#include "sparql/syntax/scope.h"

#include <algorithm>

#include "sparql/traversal.h"

namespace weft::sparql {

bool in_scope(const Pattern& pattern, const Variable& variable) {
  if (pattern.possible.contains(variable)) return true;
  if (!pattern.mentioned.contains(variable)) return false;
  if (pattern.as<Project>() != nullptr) return true;
  if (const auto* group = pattern.as<Group>()) return std::ranges::find(group->keys, variable) != group->keys.end();
  if (const auto* minus = pattern.as<Minus>()) return in_scope(*minus->left, variable);
  return std::ranges::any_of(children(pattern), [&](const PatternPtr& child) { return in_scope(*child, variable); });
}

std::optional<Variable> variable_out_of_scope(const Pattern& pattern, const Expr& expr) {
  if (const auto* variable = expr.as<Variable>(); variable != nullptr && !in_scope(pattern, *variable))
    return *variable;
  for (const ExprPtr& argument : arguments(expr)) {
    if (auto found = variable_out_of_scope(pattern, *argument)) return found;
  }
  return std::nullopt;
}

}  // namespace weft::sparql
