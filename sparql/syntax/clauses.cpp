#include "sparql/syntax/clauses.h"

#include <algorithm>

#include "sparql/syntax/scope.h"
#include "sparql/traversal.h"

namespace weft::sparql {
namespace {

/// Steps beneath the top of `pattern` if that is a T.
template <class T>
const T* peel(PatternPtr& pattern) {
  const T* node = pattern->as<T>();
  if (node != nullptr) pattern = node->input;
  return node;
}

/// SELECT computes its expressions from left to right, so it takes only Extends that lie in the order of the columns.
void peel_computed_columns(Clauses& clauses) {
  for (auto column = clauses.columns.rbegin(); column != clauses.columns.rend(); ++column) {
    const auto* extend = clauses.where->as<Extend>();
    if (extend != nullptr && extend->variable == *column) clauses.computed.push_back(peel<Extend>(clauses.where));
  }
}

/// Named keys stay as BIND where they can, which more endpoints get right.
void peel_computed_keys(Clauses& clauses) {
  std::vector<const Extend*> found;
  PatternPtr rest = clauses.where;
  for (auto key = clauses.group->keys.rbegin(); key != clauses.group->keys.rend(); ++key) {
    if (rest->as<Extend>() == nullptr || rest->as<Extend>()->variable != *key) continue;
    found.push_back(peel<Extend>(rest));
    if (!is_hidden(*key)) continue;
    clauses.computed_keys.insert(clauses.computed_keys.end(), found.begin(), found.end());
    clauses.where = rest;
    found.clear();
  }
}

VariableSet results_of(const Group& group) {
  std::vector<Variable> results;
  results.reserve(group.aggregates.size());
  for (const Aggregate& aggregate : group.aggregates) results.push_back(aggregate.result);
  return VariableSet(std::move(results));
}

/// BOUND and EXISTS take a variable, and no aggregate in its place.
bool can_inline(const Expr& expr, const VariableSet& results) {
  const auto* call = expr.as<Call>();
  if (expr.as<Exists>() != nullptr || (call != nullptr && call->function == Function::Bound)) {
    return !expr.variables.intersects(results);
  }
  return std::ranges::all_of(arguments(expr), [&](const ExprPtr& part) { return can_inline(*part, results); });
}

/// Whether one query can hold both the group and the clauses above it. `above` is what the columns are taken from.
bool is_legal_grouping(const Clauses& clauses, const Pattern& above) {
  const VariableSet results = results_of(*clauses.group);
  std::vector<ExprPtr> used = conjuncts(clauses.having);
  for (const Variable& column : clauses.columns) {
    if (!in_scope(above, column)) return false;
    used.push_back(make_expr(column));
  }
  for (const Extend* extend : clauses.computed) {
    if (variable_out_of_scope(*extend->input, *extend->value)) return false;
    used.push_back(extend->value);
  }
  if (clauses.order != nullptr) {
    for (const OrderKey& key : clauses.order->keys) used.push_back(key.value);
  }
  if (clauses.trailing_values != nullptr && results.intersects(VariableSet(clauses.trailing_values->rows->variables))) {
    return false;
  }
  // With no key, only a written aggregate makes the query group.
  const bool groups = !clauses.group->keys.empty() || std::ranges::any_of(used, [&](const ExprPtr& expr) {
    return expr->variables.intersects(results);
  });
  return groups && std::ranges::all_of(used, [&](const ExprPtr& expr) { return can_inline(*expr, results); });
}

/// Leaves a Group that it cannot take in `where`, to become a sub-select.
Clauses with_grouping(const Clauses& ungrouped, const Pattern& above) {
  Clauses clauses = ungrouped;
  if (const auto* join = clauses.where->as<Join>(); join != nullptr && join->operands.size() == 2) {
    clauses.trailing_values = join->operands.back()->as<Values>();
    if (clauses.trailing_values != nullptr) clauses.where = join->operands.front();
  }
  if (const auto* filter = peel<Filter>(clauses.where)) clauses.having = filter->condition;
  clauses.group = peel<Group>(clauses.where);
  const bool alone =
      above.as<Group>() != nullptr && clauses.order == nullptr && VariableSet(clauses.columns) == above.possible;
  if (clauses.group == nullptr || (!alone && !is_legal_grouping(clauses, above))) return ungrouped;
  peel_computed_keys(clauses);
  return clauses;
}

}  // namespace

bool needs_select(const Pattern& pattern) {
  return pattern.as<Project>() != nullptr || pattern.as<Slice>() != nullptr || pattern.as<Distinct>() != nullptr ||
         pattern.as<Reduced>() != nullptr || pattern.as<OrderBy>() != nullptr || pattern.as<Group>() != nullptr;
}

Clauses select_clauses(const PatternPtr& pattern) {
  Clauses clauses{.where = pattern};
  clauses.slice = peel<Slice>(clauses.where);
  clauses.distinct = peel<Distinct>(clauses.where) != nullptr;
  clauses.reduced = !clauses.distinct && peel<Reduced>(clauses.where) != nullptr;
  const auto* project = peel<Project>(clauses.where);
  clauses.columns = project != nullptr ? project->variables : pattern->possible.list();
  clauses.order = peel<OrderBy>(clauses.where);
  const Pattern& above = *clauses.where;
  peel_computed_columns(clauses);
  return with_grouping(clauses, above);
}

Clauses modifier_clauses(const PatternPtr& pattern) {
  Clauses clauses{.where = pattern};
  clauses.slice = peel<Slice>(clauses.where);
  if (clauses.where->as<Project>() != nullptr || clauses.where->as<Distinct>() != nullptr) return {.where = pattern};
  clauses.order = peel<OrderBy>(clauses.where);
  Clauses grouped = with_grouping(clauses, *clauses.where);
  // Only SELECT can give the result of an aggregate a name.
  return grouped.group == nullptr || std::ranges::all_of(results_of(*grouped.group), is_hidden) ? grouped : clauses;
}

}  // namespace weft::sparql
