// One more step of a join, of any kind, and the keys that it gets.
#include <algorithm>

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

/// Of two sides that are both fetched whole, such a one had better probe than be held.
bool is_much_larger(const Plan& side, const Plan& other) {
  return side.estimated_rows > std::max<double>(federation::kBroadcastRows, 2 * other.estimated_rows) &&
         other.as<op::Join>() == nullptr;
}

/// A SERVICE that is planned when it runs may.
bool may_read_seed(const PlanPtr& plan) {
  return plan->as<op::Seed>() || plan->as<op::Service>() || std::ranges::any_of(inputs(*plan), may_read_seed);
}

/// The first step of the chain at whose input the keys are certain.
size_t step_with_keys_bound(const op::Join& join, const VariableSet& keys) {
  size_t step = join.steps.size();
  while (step > 0 && (step > 1 ? join.steps[step - 2]->certain : join.left->certain).includes(keys)) --step;
  return step;
}

}  // namespace

PlanPtr Planner::plan_left_join(const LeftJoin& join, const Demand& demand) {
  const VariableSet tested = join.condition ? join.condition->variables : VariableSet();
  const bool is_random = join.condition && !join.condition->deterministic;
  Demand of_left = demand.of_input(join.right->mentioned | tested);
  // Each left row gives at least one row.
  if (!demand.distinct) of_left.limit = demand.limit;
  PlanPtr left = plan(join.left, of_left);
  if (left->is_empty()) return left;
  JoinSemantics semantics{.kind = JoinKind::Left};
  if (!join.condition || !join.condition->has_exists) {
    if (PlanPtr whole = with_optional_at_each(left, join, demand)) return whole;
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
  PlanPtr left = plan(minus.left, demand.of_input(minus.right->possible));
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
  const bool gives_pairs = semantics.gives_pairs();

  const VariableSet offered = right.input.possible | demand.scope.carried();
  Demand of_right = Demand::of_all(demand.scope, left->possible & offered);
  if (semantics.condition) of_right.variables |= semantics.condition->variables;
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
  const bool runs_alone = demand.keys.empty() && demand.scope.carried().empty() && step.keys.variables.empty() &&
                          step.keys.addresses.empty();
  if (semantics.kind == JoinKind::Inner && runs_alone && rules_.has(Rule::JoinOrder) &&
      is_much_larger(*step.right, *left)) {
    std::swap(left, step.right);
    step.keys.selectivity = rows / left->estimated_rows;
  }
  semantics.shared = (left->possible & step.right->possible).list();
  semantics.output = (left->possible | step.right->possible) & (demand.variables | demand.scope.carried());
  step.semantics = std::move(semantics);
  step.keys.outlasts_run = !step.keys.single_round && !may_read_seed(step.right);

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
  KeyFlow flow{.round_cost = right.request_rows * static_cast<double>(right.sources),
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
