#include "planner/equality_join.h"

#include "rdf/xsd/value.h"

namespace weft::planner {

using namespace sparql;
using rdf::xsd::Precision;

namespace {

ExprPtr constant(rdf::Term term) { return make_expr(rdf::OwnedTerm(term)); }

}  // namespace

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
    // An unbound key meets every row, but a value that is an error equals nothing.
    const auto or_else = [](const ExprPtr& value, std::string_view side) {
      return make_call(Function::Coalesce, {value, constant(rdf::Term::iri(side))});
    };
    const Variable of_left = fresh.next();
    const Variable of_right = equality->by_value ? fresh.next() : of_left;
    left = make_plan(op::Extend{left, of_left, or_else(equality->left, "urn:weft:left")});
    right = make_plan(op::Extend{right, of_right, or_else(equality->right, "urn:weft:right")});
    if (!equality->by_value) continue;
    for (const Precision precision : {Precision::Float, Precision::Double, Precision::Exact}) {
      const Variable key = fresh.next();
      const ExprPtr which = constant(rdf::Term::integer(static_cast<int64_t>(precision)));
      left = make_plan(op::Extend{left, key, make_call(Function::EqualityKey, {make_expr(of_left), which})});
      right = make_plan(op::Extend{right, key, make_call(Function::EqualityKey, {make_expr(of_right), which})});
    }
  }
}

}  // namespace weft::planner
