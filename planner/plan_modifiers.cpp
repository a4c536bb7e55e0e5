// The nodes with one input.
#include <algorithm>

#include "planner/planner.h"
#include "sparql/traversal.h"

namespace weft::planner {

using namespace sparql;

namespace {

constexpr double kManyValues = 1000;

bool ignores_duplicates(const Aggregate& aggregate) {
  using enum Aggregate::Kind;
  return aggregate.distinct || aggregate.kind == Min || aggregate.kind == Max || aggregate.kind == Sample;
}

/// Null unless the pattern is [Distinct or Reduced] Project.
const Project* projection_of(const Pattern& pattern) {
  const bool has_modifier = pattern.as<Distinct>() != nullptr || pattern.as<Reduced>() != nullptr;
  return has_modifier ? children(pattern).front()->as<Project>() : pattern.as<Project>();
}

/// Inside a sub-select, only the variables that it selects are the outer ones.
void hide_unselected(Outer& outer, VariableSet visible) {
  visible.insert(outer.number);
  std::erase_if(outer.witnesses, [&](const auto& entry) { return !visible.contains(entry.variable); });
  for (const auto& entry : outer.witnesses) visible.insert(entry.witness);
  outer.variables = outer.variables & visible;
  outer.certain = outer.certain & visible;
}

}  // namespace

PlanPtr Planner::plan_filter(const Filter& filter, const Demand& demand) {
  std::vector<ExprPtr> early;
  std::vector<ExprPtr> random;
  std::vector<ExprPtr> late;
  for (const ExprPtr& condition : conjuncts(filter.condition))
    (condition->has_exists ? late : condition->deterministic ? early : random).push_back(condition);
  if (!random.empty()) late.push_back(conjunction(std::move(random)));
  const ExprPtr rest = conjunction(late);
  PlanPtr result = plan_join(filter.input, early, rest ? demand.of_input(rest->variables) : demand);
  result = with_carried_variables(result, demand.of_input(filter.condition->variables));
  const VariableSet without_marks = result->possible;
  for (const ExprPtr& condition : late) {
    if (result->is_empty()) break;
    if (result->possible.size() > without_marks.size()) result = make_plan(op::Project{result, without_marks});
    const ExprPtr marked = mark_exists(condition, result, demand);
    result = make_plan(op::Filter{result, marked}, result->estimated_rows * selectivity(condition));
  }
  return result;
}

PlanPtr Planner::plan_extend(const Extend& extend, const Demand& demand) {
  if (!demand.variables.contains(extend.variable)) return plan(extend.input, demand);
  Demand of_input = demand.of_input(extend.value->variables);
  if (!demand.distinct && !demand.scope.outer) of_input.limit = demand.limit;
  PlanPtr input = plan(extend.input, of_input);
  if (input->is_empty()) return input;
  const ExprPtr value = mark_exists(extend.value, input, demand);
  return make_plan(op::Extend{input, extend.variable, value});
}

PlanPtr Planner::inside_select(const Project& select, const Demand& demand,
                               const std::function<PlanPtr(const Demand&)>& plan_inside) {
  const VariableSet selected(select.variables);
  Demand inside = demand;
  inside.variables = demand.variables & selected;
  if (!demand.scope.outer) return plan_inside(inside);
  const Variable* graph = demand.scope.graph.variable();
  hide_unselected(*inside.scope.outer, graph != nullptr ? selected | VariableSet{*graph} : selected);
  PlanPtr result = plan_inside(inside);
  if (result->is_empty() || demand.scope.outer->variables == inside.scope.outer->variables) return result;
  return join_with(result, {.what = seed_plan(*demand.scope.outer)}, {}, result->estimated_rows, demand);
}

PlanPtr Planner::plan_project(const Project& project, const Demand& demand) {
  return inside_select(project, demand, [&](const Demand& inside) {
    const PlanPtr result = plan(project.input, inside);
    const VariableSet kept = inside.variables | inside.scope.carried();
    return result->is_empty() || kept.includes(result->possible) ? result : make_plan(op::Project{result, kept});
  });
}

PlanPtr Planner::plan_distinct(const PatternPtr& input, const Demand& demand) {
  Demand of_input = demand.of_input(demand.distinct ? VariableSet() : input->possible);
  of_input.distinct = rules_.has(Rule::DistinctPushdown);
  of_input.counts = false;
  if (of_input.distinct) of_input.limit = demand.limit;
  const PlanPtr result = plan(input, of_input);
  return result->is_empty() ? result : make_plan(op::Distinct{result, of_input.variables});
}

PlanPtr Planner::plan_slice(const Slice& slice, const Demand& demand) {
  if (slice.limit == 0) return empty_plan();
  const Project* select = projection_of(*slice.input);
  if (select == nullptr) return plan_rows_in_range(slice, demand);
  // The outer variables that a sub-select hides come back by a join, which would lose the order beneath the slice.
  return inside_select(*select, demand, [&](const Demand& inside) { return plan_rows_in_range(slice, inside); });
}

PlanPtr Planner::plan_rows_in_range(const Slice& slice, const Demand& demand) {
  Demand of_input = Demand::of_all(demand.scope, demand.variables);
  // Not all outer variables: the pattern may bind one that the outer solution leaves unbound.
  VariableSet partition = demand.scope.carried();
  if (const auto& outer = demand.scope.outer) partition = partition - (outer->variables - outer->certain);
  if (slice.limit && partition.empty()) {
    of_input.row_goal = slice.offset + std::min(*slice.limit, UINT64_MAX - slice.offset);
    if (*of_input.row_goal <= UINT32_MAX) of_input.limit = of_input.row_goal;
  }
  PlanPtr input = plan(slice.input, of_input);
  if (input->is_empty()) return input;
  return make_plan(op::Slice{input, slice.offset, slice.limit, partition},
                   std::min(input->estimated_rows, static_cast<double>(of_input.row_goal.value_or(UINT64_MAX))));
}

PlanPtr Planner::plan_order(const OrderBy& order, const Demand& demand) {
  Demand of_input = demand.of_input({});
  for (const OrderKey& key : order.keys) of_input.variables |= key.value->variables;
  of_input.row_goal.reset();
  of_input.counts = false;

  op::Sort sort;
  if (!demand.distinct && demand.keys.empty() && rules_.has(Rule::TopK)) sort.limit = demand.limit;
  if (sort.limit) {
    // The source picks the first rows; they are sorted again here, for it need not send them in order.
    const PatternPtr selected = make_pattern(Project{make_pattern(OrderBy(order)), of_input.variables.list()});
    sort.input = plan_at_one_source(make_pattern(Slice{selected, 0, sort.limit}), of_input);
  }
  if (!sort.input) sort.input = plan(order.input, of_input);
  if (sort.limit && rules_.has(Rule::WholeSubqueries)) {
    if (PlanPtr first = first_rows_of_each(sort.input, order.keys, *sort.limit)) sort.input = std::move(first);
  }
  if (sort.input->is_empty()) return sort.input;
  for (const OrderKey& key : order.keys)
    sort.keys.push_back({mark_exists(key.value, sort.input, of_input), key.descending});
  return make_plan(std::move(sort));
}

PlanPtr Planner::plan_group(const Group& group, const Demand& demand) {
  if (const PatternPtr early = aggregated_early(group, demand)) return plan(early, demand);
  op::Group result{.keys = VariableSet(group.keys) | demand.scope.carried()};
  Demand of_input = Demand::of_all(demand.scope, result.keys);
  of_input.keys = demand.keys;
  of_input.key_rows = demand.key_rows;
  of_input.counts = rules_.has(Rule::Bulking);
  of_input.distinct = rules_.has(Rule::DistinctPushdown);
  for (const Aggregate& aggregate : group.aggregates) {
    if (!demand.variables.contains(aggregate.result)) continue;
    result.aggregates.push_back(aggregate);
    if (counts_rows(aggregate, group)) {
      result.aggregates.back().argument = nullptr;
    } else if (aggregate.argument) {
      of_input.variables |= aggregate.argument->variables;
    } else if (aggregate.distinct) {
      std::vector<Variable> visible = group.input->possible.list();
      std::erase_if(visible, is_hidden);
      of_input.variables |= result.row_variables = VariableSet(std::move(visible));
    }
    const bool is_random = aggregate.argument && !aggregate.argument->deterministic;
    of_input.distinct &= ignores_duplicates(aggregate) && !is_random;
    of_input.counts &= aggregate.kind != Aggregate::Kind::GroupConcat && !is_random;
  }

  result.input = plan(group.input, of_input);
  if (result.input->is_empty() && !group.keys.empty()) return result.input;
  for (Aggregate& aggregate : result.aggregates) {
    if (aggregate.argument) aggregate.argument = mark_exists(aggregate.argument, result.input, of_input);
  }
  for (const Variable& key : group.keys) {
    if (size_of(group.input, demand.scope).domain(key) >= kManyValues) result.varied_keys.insert(key);
  }
  double rows = group.keys.empty() ? 1 : result.input->estimated_rows / 3;
  if (group.keys.empty() && !result.keys.empty()) {
    // Each graph and each outer solution has its one group, even with no rows in it.
    result.placeholder = fresh_.next();
    PlanPtr each = plan(make_pattern(Bgp{}), Demand::of_all(demand.scope, {}));
    if (each->is_empty()) return each;
    op::Union both{
        {make_plan(op::Extend{each, result.placeholder, make_expr(rdf::OwnedTerm(rdf::Term::boolean(true)))})}};
    if (!result.input->is_empty()) both.inputs.push_back(result.input);
    result.input = make_plan(std::move(both));
    rows = each->estimated_rows;
  }
  return make_plan(std::move(result), rows);
}

}  // namespace weft::planner
