// Joins of every kind: their order, their keys, and where their conditions are tested.
#include <algorithm>

#include "planner/correlation.h"
#include "planner/equality_join.h"
#include "planner/planner.h"
#include "sparql/repeatable.h"

namespace weft::planner {

using namespace sparql;
using federation::JoinMethod;
using federation::KeyFlow;

namespace {

constexpr size_t kUsualFirstRound = size_t{1} << 14;
constexpr size_t kSmallestFirstRound = 48;

void flatten(const PatternPtr& pattern, std::vector<TriplePattern>& triples, std::vector<PatternPtr>& others) {
  if (const auto* bgp = pattern->as<Bgp>()) {
    triples.insert(triples.end(), bgp->triples.begin(), bgp->triples.end());
  } else if (const auto* join = pattern->as<Join>()) {
    for (const PatternPtr& operand : join->operands) flatten(operand, triples, others);
  } else {
    others.push_back(pattern);
  }
}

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

/// Whether the estimate rests on counts, and not on guesses about keys and conditions.
bool has_known_size(const Plan& plan) {
  if (const auto* fetch = plan.as<op::Fetch>()) {
    return fetch->subquery.key_variables.empty() && fetch->subquery.request.filters.empty();
  }
  if (const auto* join = plan.as<op::Join>()) {
    const auto is_plain = [](const auto& step) { return step->keys.variables.empty() && !step->semantics.condition; };
    return has_known_size(*join->left) && std::ranges::all_of(join->steps, is_plain);
  }
  return plan.as<op::Rows>() != nullptr;
}

/// The first step of the chain at whose input the keys are certain.
size_t step_with_keys_bound(const op::Join& join, const VariableSet& keys) {
  size_t step = join.steps.size();
  while (step > 0 && (step > 1 ? join.steps[step - 2]->certain : join.left->certain).includes(keys)) --step;
  return step;
}

}  // namespace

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
    // Rows that have become equal, because a variable of the joins so far is no longer needed, go on as one.
    const VariableSet kept =
        result->possible & (after.variables | operand.input.possible | variables_of(conjuncts(condition)));
    if (i > 1 && !operands[i - 1].input.possible.intersects(operands[i - 2].input.possible & kept) &&
        rules_.has(Rule::Bulking)) {
      if (demand.distinct)
        result = make_plan(op::Distinct{result, kept});
      else if (demand.counts)
        result = make_plan(op::Bulk{result, kept});
    }
    // In a product, that many rows of one factor are enough.
    const bool is_factor = demand.limit && !demand.distinct && !condition && conditions.empty() && demand.scope.carried().empty() &&
                           !operand.input.possible.intersects(result->possible | bound_later[i]) && operand.input.addresses.empty();
    if (is_factor && rules_.has(Rule::LimitPushdown)) {
      Demand few = Demand::of_all(demand.scope, after.variables);
      few.limit = few.row_goal = demand.limit;
      const PlanPtr factor = plan_operand(operand, few);
      if (factor->is_empty()) return factor;
      result = join_with(result, {.what = make_plan(op::Slice{factor, 0, demand.limit})}, {}, size.rows, after);
      continue;
    }
    result = join_with(result, operand, {.condition = condition}, size.rows, after);
  }
  return result;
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

PlanPtr Planner::plan_left_join(const LeftJoin& join, const Demand& demand) {
  const VariableSet tested = join.condition ? join.condition->variables : VariableSet();
  const bool is_random = join.condition && !join.condition->deterministic;
  Demand of_left = demand.of_input(join.right->mentioned | tested);
  // Each left row gives at least one row.
  if (!demand.distinct) of_left.limit = demand.limit;
  const PlanPtr left = plan(join.left, of_left);
  if (left->is_empty()) return left;
  JoinSemantics semantics{.kind = JoinKind::Left};
  if (!join.condition || !join.condition->has_exists) {
    semantics.condition = join.condition;
    return join_with(left, operand_of(join.right, demand.scope), semantics, left->estimated_rows, demand);
  }

  // An EXISTS in the condition needs pairs of rows to work on, so they are made, and tested, for a seed of left rows.
  const auto plan_pairs = [&](const Demand& seeded) {
    const Demand of_pairs = seeded.of_input(demand.variables | tested | seeded.scope.carried());
    Demand of_right = of_pairs;
    of_right.scope = demand.scope;
    PlanPtr pairs = seed_plan(*seeded.scope.outer);
    pairs = join_with(pairs, operand_of(join.right, demand.scope), {}, pairs->estimated_rows, of_right);
    if (pairs->is_empty()) return pairs;
    const ExprPtr condition = mark_exists(join.condition, pairs, of_pairs);
    return make_plan(op::Filter{pairs, condition});
  };
  const VariableSet used = is_random ? left->possible : (join.right->mentioned | tested);
  return plan_lateral(left, join.right, used, semantics, plan_pairs, demand);
}

PlanPtr Planner::plan_minus(const Minus& minus, const Demand& demand) {
  const PlanPtr left = plan(minus.left, demand.of_input(minus.right->possible));
  if (left->is_empty() || !minus.left->possible.intersects(minus.right->possible)) return left;
  JoinSemantics semantics{.kind = JoinKind::Minus};
  if (demand.scope.outer) semantics.substituted = demand.scope.outer->witnesses;
  for (const Variable& variable : demand.scope.carried()) {
    if (std::ranges::count(semantics.substituted, variable, &JoinSemantics::Substituted::variable) == 0) {
      semantics.substituted.push_back({variable, variable});
    }
  }
  return join_with(left, operand_of(minus.right, demand.scope), semantics, left->estimated_rows / 2, demand);
}

PlanPtr Planner::join_with(PlanPtr left, const Operand& right, JoinSemantics semantics, double rows,
                           const Demand& demand) {
  op::JoinStep step{.keys = key_flow(*left, right, demand)};
  step.keys.selectivity = rows / std::max(left->estimated_rows, 1e-9);
  const bool gives_pairs = semantics.kind == JoinKind::Inner || semantics.kind == JoinKind::Left;

  const VariableSet offered = right.input.possible | demand.scope.carried();
  Demand of_right = Demand::of_all(demand.scope, (left->possible & offered) | variables_of(conjuncts(semantics.condition)));
  if (gives_pairs) of_right.variables |= demand.variables & offered;
  of_right.keys = VariableSet(step.keys.variables);
  of_right.key_rows = left->estimated_rows;
  const bool is_random = semantics.condition && !semantics.condition->deterministic;
  of_right.distinct = (demand.distinct || !gives_pairs) && !is_random && rules_.has(Rule::DistinctPushdown);
  of_right.counts = demand.counts && !is_random;
  // Where nothing ties the two sides together, one row on the right settles the matter.
  if (semantics.kind == JoinKind::Mark && !semantics.condition && !left->possible.intersects(right.input.possible) &&
      demand.scope.carried().empty()) {
    step.right = plan_slice(Slice{std::get<PatternPtr>(right.what), 0, 1}, of_right);
  } else {
    step.right = plan_operand(right, of_right);
  }
  if (step.right->is_empty() && semantics.kind == JoinKind::Inner) return step.right;
  if (step.right->is_empty() && semantics.kind != JoinKind::Mark) return left;

  if (semantics.condition && !left->certain.intersects(step.right->certain) && rules_.has(Rule::EqualityJoin)) {
    hash_on_equalities(semantics.condition, left, step.right, fresh_);
  }
  semantics.shared = (left->possible & step.right->possible).list();
  semantics.output = (left->possible | step.right->possible) & (demand.variables | demand.scope.carried());
  step.semantics = std::move(semantics);

  op::Join chain =
      left->as<op::Join>() != nullptr ? *left->as<op::Join>() : op::Join{left, {}, first_round_rows(demand)};
  step.keys.ready_at_step = rules_.has(Rule::SharedRequests)
                                ? step_with_keys_bound(chain, VariableSet(step.keys.variables))
                                : chain.steps.size();
  chain.steps.push_back(make_step(*left, std::move(step)));
  return make_plan(std::move(chain), rows);
}

KeyFlow Planner::key_flow(const Plan& left, const Operand& right, const Demand& demand) const {
  const Size& size = right.input.size;
  VariableSet keys = left.certain & size.keyable;
  if (keys.empty()) keys = left.possible & size.keyable;
  KeyFlow flow = key_flow(keys, size);
  // Sure to need most of it: then both sides are fetched at once.
  if (settings_.join == JoinMethod::Auto && !demand.row_goal && has_known_size(left) &&
      left.estimated_rows * flow.key_cost > flow.whole_cost) {
    flow.variables.clear();
  }
  flow.addresses = (right.input.addresses & left.possible).list();
  if (const auto* pattern = std::get_if<PatternPtr>(&right.what)) {
    flow.single_round = !flow.addresses.empty() || (!flow.variables.empty() && !is_repeatable(*pattern));
    flow.one_key_at_a_time &= !flow.single_round;
  }
  return flow;
}

KeyFlow Planner::key_flow(const VariableSet& keys, const Size& right) const {
  KeyFlow flow{.round_cost = kRequestRows * static_cast<double>(right.sources),
               .sources = right.sources,
               .remote = right.row_cost > 1};
  const bool is_small = right.fetched_rows <= static_cast<double>(settings_.buffered_rows);
  if (settings_.join == JoinMethod::Hash || (settings_.join == JoinMethod::Auto && is_small)) return flow;
  flow.variables = keys.list();
  flow.one_key_at_a_time = settings_.join == JoinMethod::Nested;
  double rows_a_key = right.rows;
  for (const Variable& key : keys) rows_a_key /= right.domain(key);
  flow.key_cost = right.key_rows() + rows_a_key;
  if (settings_.join == JoinMethod::Auto) flow.whole_cost = right.fetched_rows;
  return flow;
}

size_t Planner::first_round_rows(const Demand& demand) {
  if (!demand.row_goal) return kUsualFirstRound;
  return std::max(kSmallestFirstRound, 2 * std::min<size_t>(*demand.row_goal, kUsualFirstRound / 2));
}

}  // namespace weft::planner
