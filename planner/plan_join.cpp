// The operands of a group: their order, and where its conditions are tested.
#include <algorithm>

#include "planner/correlation.h"
#include "planner/equality_join.h"
#include "planner/planner.h"

namespace weft::planner {

using namespace sparql;

namespace {

VariableSet variables_of(const std::vector<ExprPtr>& conditions) {
  return conditions.empty() ? VariableSet() : conjunction(conditions)->variables;
}

/// Moves the conditions that pass the test out of the list.
template <class Test>
std::vector<ExprPtr> take_if(std::vector<ExprPtr>& conditions, const Test& test) {
  const auto rest = std::stable_partition(conditions.begin(), conditions.end(), test);
  std::vector<ExprPtr> taken(conditions.begin(), rest);
  conditions.erase(conditions.begin(), rest);
  return taken;
}

PlanPtr with_equal_rows_merged(const PlanPtr& plan, const VariableSet& variables, const Demand& demand) {
  if (demand.distinct) return make_plan(op::Distinct{plan, variables});
  return demand.counts ? make_plan(op::Bulk{plan, variables}) : plan;
}

}  // namespace

void Planner::flatten(const PatternPtr& pattern, std::vector<TriplePattern>& triples, std::vector<PatternPtr>& others) {
  if (const auto* bgp = pattern->as<Bgp>()) {
    triples.insert(triples.end(), bgp->triples.begin(), bgp->triples.end());
  } else if (const auto* join = pattern->as<Join>()) {
    for (const PatternPtr& operand : join->operands) flatten(operand, triples, others);
  } else {
    others.push_back(pattern);
  }
}

Planner::Operand Planner::operand_of(const PatternPtr& pattern, const Scope& scope) {
  const bool is_seeded = scope.outer && depends_on_outer(pattern, scope.outer->variables);
  Operand operand{pattern,
                  pattern->certain,
                  {},
                  {size_of(pattern, scope), pattern->possible, service_variables(pattern), is_seeded}};
  if (is_seeded) {
    operand.input.possible |= scope.outer->variables;
    operand.input.size.keyable = {};
  }
  return operand;
}

std::vector<Planner::Operand> Planner::operands_of(const PatternPtr& pattern, const Demand& demand) {
  std::vector<TriplePattern> triples;
  std::vector<PatternPtr> others;
  flatten(pattern, triples, others);
  std::vector<Operand> operands;
  for (Leaf& leaf : leaves_of(triples, demand)) {
    const VariableSet variables = leaf.size.keyable;
    const JoinInput input{leaf.size, variables};
    operands.push_back({std::move(leaf), variables, {}, input});
  }
  for (const PatternPtr& other : others) operands.push_back(operand_of(other, demand.scope));

  const std::optional<Outer>& outer = demand.scope.outer;
  if (outer && std::ranges::none_of(operands, [](const Operand& operand) { return operand.input.goes_first; })) {
    Size size{.rows = outer->rows};
    for (const Variable& variable : outer->variables) size.domains[variable] = outer->rows;
    operands.push_back({seed_plan(*outer), outer->certain, {}, {size, outer->variables, {}, true}});
  }
  if (operands.empty()) operands.push_back({.what = unit_plan()});
  return operands;
}

std::vector<Planner::Operand> Planner::in_join_order(std::vector<Operand> operands, const Demand& demand) const {
  if (operands.size() == 1) return operands;
  std::vector<JoinInput> inputs;
  inputs.reserve(operands.size());
  for (const Operand& operand : operands) inputs.push_back(operand.input);
  Size keys{.rows = demand.key_rows};
  for (const Variable& variable : demand.keys) keys.domains[variable] = demand.key_rows;
  const JoinOrder order = rules_.has(Rule::JoinOrder) ? cheapest_order(inputs, demand.keys.empty() ? nullptr : &keys)
                                                      : written_order(inputs);
  std::vector<Operand> ordered;
  for (const std::vector<size_t>& entry : order) {
    Operand whole{.what = std::vector<Operand>()};
    for (const size_t index : entry) {
      whole.certain |= operands[index].certain;
      whole.input.possible |= operands[index].input.possible;
      whole.input.size = joined(std::move(whole.input.size), operands[index].input.size);
      std::get<std::vector<Operand>>(whole.what).push_back(std::move(operands[index]));
    }
    whole.input.size.keyable = {};
    ordered.push_back(std::move(entry.size() == 1 ? std::get<std::vector<Operand>>(whole.what).front() : whole));
  }
  return ordered;
}

// To the search for an order, two operands that a condition equates then share a variable.
void Planner::link_by_equalities(std::vector<Operand>& operands, const std::vector<ExprPtr>& conditions) {
  for (const ExprPtr& test : conditions) {
    std::vector<Operand*> read;
    for (Operand& operand : operands) {
      if (operand.certain.intersects(test->variables)) read.push_back(&operand);
    }
    const auto is_equated = [&](const Operand* other) {
      return equality_between(test, read[0]->certain, other->certain).has_value();
    };
    const auto second = std::ranges::find_if(read, is_equated);
    if (second == read.end()) continue;
    const Variable link = fresh_.next();
    for (Operand* operand : {read[0], *second}) operand->input.size.domains[link] = operand->input.size.rows;
  }
}

PlanPtr Planner::plan_join(const PatternPtr& pattern, std::vector<ExprPtr> conditions, const Demand& demand) {
  std::vector<Operand> operands = operands_of(pattern, demand);
  for (Operand& operand : operands) {
    const auto* other = std::get_if<PatternPtr>(&operand.what);
    const bool takes_filters = std::holds_alternative<Leaf>(operand.what) || (other && (*other)->as<Service>());
    if (!takes_filters || !rules_.has(Rule::FilterPushdown)) continue;
    operand.filters =
        take_if(conditions, [&](const ExprPtr& test) { return operand.certain.includes(test->variables); });
    operand.input.size.rows *= selectivity(conjunction(operand.filters));
  }
  if (rules_.has(Rule::EqualityJoin)) link_by_equalities(operands, conditions);
  return plan_chain(in_join_order(std::move(operands), demand), std::move(conditions), demand);
}

PlanPtr Planner::plan_chain(const std::vector<Operand>& operands, std::vector<ExprPtr> conditions,
                            const Demand& demand) {
  std::vector<VariableSet> bound_later(operands.size());
  for (size_t i = operands.size() - 1; i > 0; --i) bound_later[i - 1] = bound_later[i] | operands[i].input.possible;
  VariableSet certain;
  Size size{.rows = demand.keys.empty() ? 1 : demand.key_rows};
  for (const Variable& variable : demand.keys) size.domains[variable] = demand.key_rows;
  PlanPtr result;
  for (size_t i = 0; i < operands.size() && !(result && result->is_empty()); ++i) {
    const Operand& operand = operands[i];
    certain |= operand.certain;
    // A condition is tested as soon as no later operand can change one of its variables.
    const ExprPtr condition = conjunction(take_if(conditions, [&](const ExprPtr& test) {
      return i + 1 == operands.size() ||
             (rules_.has(Rule::FilterPushdown) && certain.includes(test->variables & bound_later[i]));
    }));
    size = joined(std::move(size), operand.input.size);
    size.rows *= selectivity(condition);
    Demand after = demand.of_input(bound_later[i] | variables_of(conditions));
    if (i == 0) {
      if (operands.size() == 1 && !condition) after.limit = demand.limit;
      if (condition) after.variables |= condition->variables;
      result = plan_operand(operand, after);
      if (condition && !result->is_empty()) result = make_plan(op::Filter{result, condition}, size.rows);
      continue;
    }
    if (i > 1) {
      const VariableSet kept =
          result->possible & (after.variables | operand.input.possible | variables_of(conjuncts(condition)));
      // Rows become equal where the variable on which the last two operands met is no longer needed.
      const bool may_have_equal_rows =
          !operands[i - 1].input.possible.intersects(operands[i - 2].input.possible & kept);
      if (may_have_equal_rows && rules_.has(Rule::Bulking)) result = with_equal_rows_merged(result, kept, demand);
    }
    const bool is_factor = !condition && conditions.empty() && operand.input.addresses.empty() &&
                           !operand.input.possible.intersects(result->possible | bound_later[i]);
    if (const PlanPtr few = is_factor ? plan_first_rows(operand, after.variables, demand) : nullptr) {
      result = join_with(result, {.what = few}, {}, size.rows, after);
    } else {
      result = join_with(result, operand, {.condition = condition}, size.rows, after);
    }
  }
  return result;
}

// For some rows of a product, as many rows of one factor are enough.
PlanPtr Planner::plan_first_rows(const Operand& factor, const VariableSet& variables, const Demand& product) {
  if (!product.limit || product.distinct || !product.scope.carried().empty() || !rules_.has(Rule::LimitPushdown))
    return nullptr;
  Demand few = Demand::of_all(product.scope, variables);
  few.limit = few.row_goal = product.limit;
  const PlanPtr rows = plan_operand(factor, few);
  return rows->is_empty() ? rows : make_plan(op::Slice{rows, 0, product.limit});
}

PlanPtr Planner::plan_operand(const Operand& operand, Demand demand) {
  if (const auto* finished = std::get_if<PlanPtr>(&operand.what)) return *finished;
  if (const auto* leaf = std::get_if<Leaf>(&operand.what)) return plan_leaf(*leaf, operand.filters, demand);
  if (!operand.input.goes_first) demand.scope.outer.reset();
  if (const auto* branch = std::get_if<std::vector<Operand>>(&operand.what)) return plan_chain(*branch, {}, demand);
  const auto& pattern = std::get<PatternPtr>(operand.what);
  if (const auto* values = pattern->as<Values>()) return make_plan(op::Rows{values->rows}, values->rows->rows);
  return operand.filters.empty() ? plan(pattern, demand) : plan_service(pattern, operand.filters, demand);
}

}  // namespace weft::planner
