#include "mediator/operator_tree.h"

#include <algorithm>

#include "planner/description.h"

namespace weft::mediator {

using namespace execops;
namespace op = planner::op;

OperatorTree::OperatorTree(planner::PlanPtr plan, Execution& execution, MakeService make_service)
    : plan_(std::move(plan)), execution_(execution), make_service_(std::move(make_service)), root_(build(plan_)) {}

OperatorPtr OperatorTree::build(const planner::PlanPtr& plan) {
  std::vector<OperatorPtr> in;
  for (const planner::PlanPtr& input : inputs(*plan)) in.push_back(build(input));
  Execution& query = execution_;
  const sparql::Overloaded make{
      [&](const op::Fetch& node) { return make_fetch(query, node.subquery); },
      [&](const op::Rows& node) { return make_rows(query, node.rows); },
      [&](const op::Seed& node) { return make_seed(query, node.variables.list()); },
      [&](const op::Filter& node) { return make_filter(query, in[0], node.condition); },
      [&](const op::Extend& node) { return make_extend(query, in[0], node.variable, node.value); },
      [&](const op::Project& node) { return make_project(query, in[0], node.variables.list()); },
      [&](const op::Distinct& node) { return make_distinct(query, in[0], node.variables.list(), node.scheme); },
      [&](const op::Slice& node) { return make_slice(query, in[0], node.offset, node.limit, node.partition.list()); },
      [&](const op::Sort& node) { return make_sort(query, in[0], node.keys, node.limit, node.scheme); },
      [&](const op::Group& node) {
        return make_group(query, in[0], node.keys.list(), node.aggregates, node.row_variables.list(), node.placeholder,
                          node.scheme);
      },
      [&](const op::Bulk& node) { return make_bulk(query, in[0], node.variables.list(), node.scheme); },
      [&](const op::Union&) { return make_union(query, in); },
      [&](const op::Join& node) {
        std::vector<JoinStep> steps;
        steps.reserve(node.steps.size());
        for (const auto& step : node.steps)
          steps.push_back({in[steps.size() + 1], step->semantics, step->keys, step->scheme});
        return make_join(query, in[0], std::move(steps), node.first_round_rows);
      },
      [&](const op::Lateral& node) {
        return make_lateral(query, in[0], in[1], node.variables.list(), node.semantics, node.first_round_rows);
      },
      [&](const op::Closure& node) { return make_closure(query, in[0], node.reach); },
      [&](const op::Service& node) { return make_service_(node); },
  };
  return operators_[plan.get()] = std::visit(make, plan->op);
}

OperatorStatistics OperatorTree::statistics(bool with_requests) const {
  OperatorStatistics root = statistics_of(*plan_, with_requests);
  // A source whose probe has failed is in no operator.
  for (const std::string& source : execution_.missing_sources()) {
    std::string error = execution_.failure_of(source);
    const auto has_noted = [&](const auto& entry) {
      return std::ranges::count(entry.second->workspace().errors(), error) > 0;
    };
    if (std::ranges::none_of(operators_, has_noted)) root.errors.push_back(std::move(error));
  }
  return root;
}

OperatorStatistics OperatorTree::statistics_of(const planner::Plan& plan, bool with_requests) const {
  planner::Description description = describe(plan, with_requests);
  const Counters& counters = operators_.at(&plan)->counters();
  const Workspace& workspace = operators_.at(&plan)->workspace();
  OperatorStatistics node{.name = std::move(description.name),
                          .detail = std::move(description.detail),
                          .partitioning = std::move(description.partitioning),
                          .estimated_rows = plan.estimated_rows,
                          .runs = counters.runs,
                          .rows_out = counters.rows,
                          .batches_out = counters.batches,
                          .seconds = static_cast<double>(counters.nanoseconds) / 1e9,
                          .peak_memory_bytes = workspace.peak_memory(),
                          .requests_sent = workspace.requests(),
                          .bytes_received = workspace.received_bytes(),
                          .spilled_bytes = workspace.spilled_bytes(),
                          .choices = workspace.choices(),
                          .errors = workspace.errors()};
  for (auto& request : description.requests)
    node.requests.push_back({std::move(request.sources), std::move(request.text)});
  for (auto& reason : description.left_out)
    node.left_out.push_back({std::move(reason.sources), std::move(reason.text)});
  for (const planner::PlanPtr& input : inputs(plan)) {
    const size_t index = node.inputs.size();
    OperatorStatistics& child = node.inputs.emplace_back(statistics_of(*input, with_requests));
    if (index < description.input_roles.size()) child.role = description.input_roles[index];
    node.rows_in += child.rows_out;
    node.batches_in += child.batches_out;
  }
  return node;
}

}  // namespace weft::mediator
