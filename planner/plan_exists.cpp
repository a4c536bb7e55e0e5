// EXISTS, for a whole round of outer solutions at once.
#include "planner/correlation.h"
#include "planner/planner.h"
#include "sparql/traversal.h"

namespace weft::planner {

using namespace sparql;

ExprPtr Planner::mark_exists(const ExprPtr& expr, PlanPtr& plan, const Demand& demand) {
  if (!expr->has_exists) return expr;
  const auto* exists = expr->as<Exists>();
  if (exists == nullptr)
    return map_arguments(expr, [&](const ExprPtr& part) { return mark_exists(part, plan, demand); });
  const Variable mark = fresh_.next();
  if (!plan->is_empty()) plan = plan_exists(plan, exists->pattern, mark, demand.of_input(plan->possible));
  return make_expr(mark);
}

PlanPtr Planner::plan_exists(PlanPtr left, const PatternPtr& pattern, const Variable& mark, const Demand& demand) {
  JoinSemantics semantics{.kind = JoinKind::Mark, .mark = mark};
  Demand unseeded = demand;
  unseeded.scope.outer.reset();

  // Conditions on top that read outer variables become those of a semi-join.
  PatternPtr inner = pattern;
  if (const auto* filter = pattern->as<Filter>(); filter != nullptr && !filter->condition->has_exists) {
    std::vector<ExprPtr> own;
    std::vector<ExprPtr> joint;
    for (const ExprPtr& test : conjuncts(filter->condition)) {
      (filter->input->certain.includes(test->variables & left->possible) ? own : joint).push_back(test);
    }
    inner = own.empty() ? filter->input : make_pattern(Filter{filter->input, conjunction(own)});
    semantics.condition = conjunction(joint);
  }
  if (rules_.has(Rule::SemiJoin) && pattern->deterministic && !depends_on_outer(inner, left->possible)) {
    return join_with(left, operand_of(inner, unseeded.scope), semantics, left->estimated_rows, unseeded);
  }
  semantics.condition = nullptr;
  const auto plan_pattern = [&](Demand seeded) {
    seeded.distinct = rules_.has(Rule::DistinctPushdown);
    return plan(pattern, seeded);
  };
  return plan_lateral(left, pattern, pattern->mentioned, semantics, plan_pattern, demand);
}

PlanPtr Planner::plan_lateral(PlanPtr left, const PatternPtr& pattern, VariableSet used, JoinSemantics semantics,
                              const std::function<PlanPtr(const Demand&)>& plan_right, const Demand& demand) {
  if (semantics.kind == JoinKind::Left) used |= demand.scope.carried();
  if (const Variable* graph = demand.scope.graph.variable()) used.insert(*graph);
  used = used & left->possible;
  Outer outer{.number = fresh_.next(), .certain = used & left->certain, .rows = left->estimated_rows};
  if (any_pattern(pattern, [](const Pattern& node) { return node.as<Minus>() != nullptr; })) {
    for (const Variable& variable : used - left->certain) {
      outer.witnesses.push_back({variable, fresh_.next()});
      left = make_plan(op::Extend{left, outer.witnesses.back().witness, make_expr(variable)});
    }
    for (const auto& entry : outer.witnesses) used.insert(entry.witness);
  }
  outer.variables = used | VariableSet{outer.number};
  outer.certain.insert(outer.number);
  semantics.shared = {outer.number};
  semantics.output = demand.variables | demand.scope.carried();

  Scope scope = demand.scope;
  scope.outer = std::move(outer);
  const PlanPtr right = plan_right(Demand::of_all(std::move(scope), {}));
  return make_plan(op::Lateral{left, right, used, std::move(semantics), first_round_rows(demand)});
}

PlanPtr Planner::seed_plan(const Outer& outer) {
  return make_plan(op::Seed{outer.variables, outer.certain}, outer.rows);
}

}  // namespace weft::planner
