#include "planner/partitioning.h"

#include <algorithm>

#include "planner/layout.h"

namespace weft::planner {
namespace {

using Input = Partitioning::Input;

// A side with fewer rows has arrived before a symmetric join could gain anything.
constexpr double kSlowSideRows = 4096;

/// The variables by which the operator above will divide a plan's rows; none if it does not.
using Wish = VariableSet;

bool is_slow(const Plan& plan) {
  const auto* fetch = plan.as<op::Fetch>();
  return fetch != nullptr && fetch->subquery.key_variables.empty() && plan.estimated_rows >= kSlowSideRows &&
         std::ranges::any_of(fetch->subquery.sources,
                             [](const federation::Source* source) { return source->traits().is_remote(); });
}

/// For each step, the variables that both sides always bind.
std::vector<VariableSet> keys_of_steps(const op::Join& join) {
  std::vector<VariableSet> keys;
  const VariableSet* certain = &join.left->certain;
  for (const auto& step : join.steps) {
    keys.push_back(*certain & step->right->certain & VariableSet(step->semantics.shared));
    certain = &step->certain;
  }
  return keys;
}

class Partitioner {
 public:
  explicit Partitioner(const Rules& rules) : rules_(rules) {}

  PlanPtr arrange(const PlanPtr& plan, const Wish& wish) const {
    std::vector<PlanPtr> arranged = inputs(*plan);
    const std::vector<Wish> wishes = rules_.has(Rule::SchemePushdown) ? wishes_of(*plan, wish) : std::vector<Wish>();
    for (size_t i = 0; i < arranged.size(); ++i)
      arranged[i] = arrange(arranged[i], i < wishes.size() ? wishes[i] : Wish());
    Plan result = with_inputs(*plan, arranged);
    std::visit([&](auto& node) { choose(node, wish); }, result.op);
    result.layout = layout_of(result);
    return std::make_shared<const Plan>(std::move(result));
  }

 private:
  static std::vector<Wish> wishes_of(const Plan& plan, const Wish& wish) {
    if (plan.as<op::Filter>() || plan.as<op::Extend>() || plan.as<op::Project>()) return {wish};
    if (const auto* group = plan.as<op::Group>()) return {group->keys};
    if (const auto* distinct = plan.as<op::Distinct>()) return {distinct->variables};
    const auto* join = plan.as<op::Join>();
    if (join == nullptr) return {};
    std::vector<Wish> wishes = keys_of_steps(*join);
    wishes.insert(wishes.begin(), Wish(wishes.front()));
    return wishes;
  }

  Partitioning by_rules(Rule parallel) const {
    return {.is_parallel = rules_.has(parallel),
            .by_index = rules_.has(Rule::IndexPartitioning),
            .splits_heavy_keys = rules_.has(Rule::HeavyKeys),
            .broadcasts = rules_.has(Rule::Broadcast)};
  }

  /// For an operator that brings together the rows that agree on `keys`.
  Partitioning scheme_for(const VariableSet& keys, const Layout& input) const {
    Partitioning scheme = by_rules(Rule::HashPartitioning);
    scheme.variables = keys.list();
    scheme.keeps_order = input.is_ordered;
    const auto is_within = [&](const VariableSet& some) { return !some.empty() && keys.includes(some); };
    if (const auto key = std::ranges::find_if(input.keys, is_within);
        key != input.keys.end() && rules_.has(Rule::UniqueKeys)) {
      scheme.input = Input::Unique;
      scheme.shared = key->list();
    } else if (rules_.has(Rule::PartialRepartitioning) && input.partitioned_on && is_within(*input.partitioned_on)) {
      scheme.input = Input::Parts;
      scheme.shared = input.partitioned_on->list();
    } else {
      take_runs(scheme, input, [&](size_t i) { return is_within(input.order[i].value->variables); });
    }
    return scheme;
  }

  /// Cuts the input at the keys of its order, as far as `is_shared` holds for their places.
  template <class Test>
  void take_runs(Partitioning& scheme, const Layout& input, const Test& is_shared) const {
    for (size_t i = 0; i < input.order.size() && is_shared(i) && rules_.has(Rule::PartialRepartitioning); ++i) {
      scheme.input = Input::Runs;
      scheme.shared.push_back(*input.order[i].value->as<Variable>());
    }
  }

  template <class Node>
  void choose(Node& /*node*/, const Wish& /*wish*/) const {}

  void choose(op::Distinct& node, const Wish& /*wish*/) const {
    node.scheme = scheme_for(node.variables, node.input->layout);
  }
  void choose(op::Bulk& node, const Wish& /*wish*/) const {
    node.scheme = scheme_for(node.variables, node.input->layout);
  }

  void choose(op::Group& node, const Wish& wish) const {
    node.scheme = scheme_for(node.keys, node.input->layout);
    // Fewer keys make the partitions uneven, unless they have many values.
    const VariableSet pushed = wish & node.keys;
    if (node.scheme.input != Input::Whole || pushed == node.keys || !pushed.intersects(node.varied_keys)) return;
    node.scheme.variables = pushed.list();
    node.scheme.is_pushed = true;
  }

  void choose(op::Sort& node, const Wish& /*wish*/) const {
    node.scheme = by_rules(Rule::RangePartitioning);
    const std::vector<sparql::OrderKey>& order = node.input->layout.order;
    take_runs(node.scheme, node.input->layout, [&](size_t i) {
      const Variable* variable = i < node.keys.size() ? node.keys[i].value->as<Variable>() : nullptr;
      return variable != nullptr && *variable == *order[i].value->as<Variable>() &&
             node.keys[i].descending == order[i].descending;
    });
  }

  void choose(op::Join& node, const Wish& /*wish*/) const {
    const std::vector<VariableSet> keys = keys_of_steps(node);
    for (size_t i = 0; i < node.steps.size(); ++i) {
      op::JoinStep step = *node.steps[i];
      step.scheme = by_rules(Rule::HashPartitioning);
      step.scheme.variables = keys[i].list();
      step.scheme.is_symmetric = i == 0 && rules_.has(Rule::SymmetricJoin) &&
                                 step.semantics.kind == sparql::JoinKind::Inner && step.keys.variables.empty() &&
                                 step.keys.addresses.empty() && is_slow(*node.left) && is_slow(*step.right);
      // A symmetric step is no part of the chain when it runs.
      if (i > 0 && node.steps[0]->scheme.is_symmetric && step.keys.ready_at_step > 0) --step.keys.ready_at_step;
      node.steps[i] = std::make_shared<const op::JoinStep>(std::move(step));
    }
  }

  const Rules& rules_;
};

}  // namespace

PlanPtr partitioned(const PlanPtr& plan, const Rules& rules) { return Partitioner(rules).arrange(plan, {}); }

}  // namespace weft::planner
