#include "planner/equality_join.h"

namespace weft::planner {

using namespace sparql;

std::optional<Equality> equality_between(const ExprPtr& test, const VariableSet& left, const VariableSet& right) {
  const auto* call = test->as<Call>();
  if (call == nullptr || !test->deterministic) return std::nullopt;
  if (call->function != Function::Equal && call->function != Function::SameTerm) return std::nullopt;
  const auto is_of = [](const ExprPtr& value, const VariableSet& side, const VariableSet& other) {
    return value->variables.intersects(side) && !value->variables.intersects(other);
  };
  Equality equality{call->arguments[0], call->arguments[1], call->function == Function::Equal};
  if (!is_of(equality.left, left, right)) std::swap(equality.left, equality.right);
  if (!is_of(equality.left, left, right) || !is_of(equality.right, right, left)) return std::nullopt;
  return equality;
}

void hash_on_equalities(const ExprPtr& condition, PlanPtr& left, PlanPtr& right, FreshVariables& fresh) {
  for (const ExprPtr& test : conjuncts(condition)) {
    const std::optional<Equality> equality = equality_between(test, left->possible, right->possible);
    if (!equality) continue;
    const Variable key = fresh.next();
    const auto keyed = [&](const PlanPtr& side, const ExprPtr& value) {
      // An unbound key meets every row; a value that is an error equals nothing.
      const ExprPtr or_false =
          make_call(Function::Coalesce, {value, make_expr(rdf::OwnedTerm(rdf::Term::boolean(false)))});
      return make_plan(
          op::Extend{side, key, equality->by_value ? make_call(Function::EqualityKey, {or_false}) : or_false});
    };
    left = keyed(left, equality->left);
    right = keyed(right, equality->right);
  }
}

}  // namespace weft::planner
