#include "planner/plan.h"

#include "planner/demand.h"
#include "sparql/bindings.h"

namespace weft::planner {
namespace {

using sparql::Bindings;

Bindings after_join(Bindings left, const PlanPtr& right, const sparql::JoinSemantics& semantics) {
  if (semantics.kind == sparql::JoinKind::Inner) left.certain |= right->certain;
  if (semantics.gives_pairs()) left.possible |= right->possible;
  Bindings kept = left.within(semantics.output);
  if (semantics.kind == sparql::JoinKind::Mark) kept.possible.insert(semantics.mark);
  return kept;
}

template <class Unary>
Bindings bindings_of(const Unary& node) {
  return Bindings::of(node.input);
}

Bindings bindings_of(const op::Fetch& fetch) {
  return Bindings::of(fetch.subquery.request.pattern).within(VariableSet(fetch.subquery.request.variables));
}
Bindings bindings_of(const op::Rows& rows) { return Bindings::of(sparql::make_pattern(sparql::Values{rows.rows})); }
Bindings bindings_of(const op::Seed& seed) { return {seed.certain, seed.variables}; }
Bindings bindings_of(const op::Project& project) { return Bindings::of(project.input).within(project.variables); }
Bindings bindings_of(const op::Bulk& bulk) { return Bindings::of(bulk.input).within(bulk.variables); }
Bindings bindings_of(const op::Service& service) {
  return {service.service->certain, service.service->possible | service.demand->scope.carried()};
}
Bindings bindings_of(const op::Lateral& lateral) {
  return after_join(Bindings::of(lateral.left), lateral.right, lateral.semantics);
}

Bindings bindings_of(const op::Extend& extend) {
  return Bindings::of(extend.input).extended(extend.variable, *extend.value);
}

Bindings bindings_of(const op::Group& group) { return Bindings::of(group.input).grouped(group.keys, group.aggregates); }

Bindings bindings_of(const op::Union& alternatives) { return Bindings::of_union(alternatives.inputs); }

Bindings bindings_of(const op::Join& join) { return {join.steps.back()->certain, join.steps.back()->possible}; }

Bindings bindings_of(const op::Closure& closure) {
  VariableSet ends = {closure.reach.from, closure.reach.to};
  if (!closure.reach.graph.empty()) ends.insert(closure.reach.graph);
  return {ends, ends};
}

PlanPtr rows_plan(size_t rows) {
  return make_plan(op::Rows{std::make_shared<rdf::Batch>(rdf::Batch{.rows = rows})}, rows);
}

}  // namespace

PlanPtr make_plan(Plan::Op op, std::optional<double> estimated_rows) {
  Bindings bindings = std::visit([](const auto& node) { return bindings_of(node); }, op);
  auto plan = std::make_shared<Plan>(Plan{std::move(op), std::move(bindings.certain), std::move(bindings.possible)});
  plan->estimated_rows = estimated_rows ? *estimated_rows : inputs(*plan).at(0)->estimated_rows;
  return plan;
}

std::shared_ptr<const op::JoinStep> make_step(const Plan& left, op::JoinStep step) {
  Bindings after = after_join({left.certain, left.possible}, step.right, step.semantics);
  step.certain = std::move(after.certain);
  step.possible = std::move(after.possible);
  return std::make_shared<const op::JoinStep>(std::move(step));
}

PlanPtr empty_plan() { return rows_plan(0); }
PlanPtr unit_plan() { return rows_plan(1); }

PlanPtr union_plan(std::vector<PlanPtr> inputs) {
  std::erase_if(inputs, [](const PlanPtr& input) { return input->is_empty(); });
  if (inputs.size() <= 1) return inputs.empty() ? empty_plan() : inputs.front();
  double rows = 0;
  for (const PlanPtr& input : inputs) rows += input->estimated_rows;
  return make_plan(op::Union{std::move(inputs)}, rows);
}

std::vector<PlanPtr> inputs(const Plan& plan) {
  using Inputs = std::vector<PlanPtr>;
  return std::visit(sparql::Overloaded{
                        [](const op::Fetch&) { return Inputs(); },
                        [](const op::Rows&) { return Inputs(); },
                        [](const op::Seed&) { return Inputs(); },
                        [](const op::Service&) { return Inputs(); },
                        [](const op::Union& node) { return node.inputs; },
                        [](const op::Lateral& node) {
                          return Inputs{node.left, node.right};
                        },
                        [](const op::Closure& node) { return Inputs{node.step}; },
                        [](const op::Join& node) {
                          Inputs all = {node.left};
                          for (const auto& step : node.steps) all.push_back(step->right);
                          return all;
                        },
                        [](const auto& unary) { return Inputs{unary.input}; },
                    },
                    plan.op);
}

Plan with_inputs(Plan plan, const std::vector<PlanPtr>& inputs) {
  std::visit(sparql::Overloaded{
                 [&](op::Union& node) { node.inputs = inputs; },
                 [&](op::Lateral& node) {
                   node.left = inputs[0];
                   node.right = inputs[1];
                 },
                 [&](op::Closure& node) { node.step = inputs[0]; },
                 [&](op::Join& node) {
                   node.left = inputs[0];
                   for (size_t i = 0; i < node.steps.size(); ++i) {
                     op::JoinStep step = *node.steps[i];
                     step.right = inputs[i + 1];
                     node.steps[i] = std::make_shared<const op::JoinStep>(std::move(step));
                   }
                 },
                 [&](auto& node) {
                   if constexpr (requires { node.input; }) node.input = inputs[0];
                 },
             },
             plan.op);
  return plan;
}

void for_each_node(const PlanPtr& plan, const std::function<void(const Plan&)>& visit) {
  visit(*plan);
  for (const PlanPtr& input : inputs(*plan)) for_each_node(input, visit);
}

}  // namespace weft::planner
