#include "sparql/expression.h"

#include <algorithm>

#include "sparql/algebra.h"
#include "sparql/traversal.h"

namespace weft::sparql {
namespace {

bool is_random(Function function) {
  return function == Function::Rand || function == Function::Uuid || function == Function::StrUuid ||
         function == Function::Bnode;
}

void derive_from_arguments(Expr& expr) {
  std::vector<Variable> variables;
  for (const ExprPtr& argument : arguments(expr)) {
    variables.insert(variables.end(), argument->variables.begin(), argument->variables.end());
    expr.has_exists |= argument->has_exists;
    expr.deterministic &= argument->deterministic;
    expr.depth = std::max(expr.depth, argument->depth + 1);
  }
  expr.variables = VariableSet(std::move(variables));
}

void add_conjuncts(const ExprPtr& expr, std::vector<ExprPtr>& out) {
  const auto* call = expr->as<Call>();
  if (call == nullptr || call->function != Function::And) return out.push_back(expr);
  for (const ExprPtr& operand : call->arguments) add_conjuncts(operand, out);
}

}  // namespace

ExprPtr make_expr(Expr::Op op) {
  auto expr = std::make_shared<Expr>(Expr{.op = std::move(op)});
  if (const auto* variable = expr->as<Variable>()) {
    expr->variables = {*variable};
  } else if (const auto* exists = expr->as<Exists>()) {
    expr->variables = exists->pattern->mentioned;
    expr->has_exists = true;
    expr->deterministic = exists->pattern->deterministic;
    expr->depth = exists->pattern->depth + 1;
  } else {
    derive_from_arguments(*expr);
    if (const auto* call = expr->as<Call>()) expr->deterministic &= !is_random(call->function);
  }
  return expr;
}

ExprPtr make_call(Function function, std::vector<ExprPtr> arguments) {
  return make_expr(Call{function, std::move(arguments)});
}

std::vector<ExprPtr> conjuncts(const ExprPtr& expr) {
  std::vector<ExprPtr> out;
  if (expr) add_conjuncts(expr, out);
  return out;
}

ExprPtr disjunction(std::vector<ExprPtr> conditions) {
  return conditions.size() == 1 ? conditions.front() : make_call(Function::Or, std::move(conditions));
}

ExprPtr conjunction(std::vector<ExprPtr> conditions) {
  if (conditions.empty()) return nullptr;
  return conditions.size() == 1 ? conditions.front() : make_call(Function::And, std::move(conditions));
}

}  // namespace weft::sparql
