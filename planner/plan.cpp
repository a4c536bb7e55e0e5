#include "planner/plan.h"

#include "planner/demand.h"

namespace weft::planner {
namespace {

struct Bindings {
  VariableSet certain, possible;
};

Bindings of(const PlanPtr& plan) { return {plan->certain, plan->possible}; }
Bindings of(const PatternPtr& pattern) { return {pattern->certain, pattern->possible}; }
Bindings within(const Bindings& bindings, const VariableSet& kept) {
  return {bindings.certain & kept, bindings.possible & kept};
}

Bindings after_join(Bindings left, const PlanPtr& right, const sparql::JoinSemantics& semantics) {
  if (semantics.kind == sparql::JoinKind::Inner) left.certain |= right->certain;
  if (semantics.gives_pairs()) left.possible |= right->possible;
  Bindings kept = within(left, semantics.output);
  if (semantics.kind == sparql::JoinKind::Mark) kept.possible.insert(semantics.mark);
  return kept;
}

template <class Unary>
Bindings bindings_of(const Unary& node) {
  return of(node.input);
}

Bindings bindings_of(const op::Fetch& fetch) {
  return within(of(fetch.subquery.request.pattern), VariableSet(fetch.subquery.request.variables));
}
Bindings bindings_of(const op::Rows& rows) { return of(sparql::make_pattern(sparql::Values{rows.rows})); }
Bindings bindings_of(const op::Seed& seed) { return {seed.certain, seed.variables}; }
Bindings bindings_of(const op::Project& project) { return within(of(project.input), project.variables); }
Bindings bindings_of(const op::Bulk& bulk) { return within(of(bulk.input), bulk.variables); }
Bindings bindings_of(const op::Service& service) {
  return {service.service->certain, service.service->possible | service.demand->scope.carried()};
}
Bindings bindings_of(const op::Lateral& lateral) {
  return after_join(of(lateral.left), lateral.right, lateral.semantics);
}

Bindings bindings_of(const op::Extend& extend) {
  Bindings bindings = of(extend.input);
  const Variable* copied = extend.value->as<Variable>();
  if (extend.value->as<rdf::OwnedTerm>() != nullptr || (copied != nullptr && bindings.certain.contains(*copied))) {
    bindings.certain.insert(extend.variable);
  }
  bindings.possible.insert(extend.variable);
  return bindings;
}

Bindings bindings_of(const op::Group& group) {
  Bindings bindings = within(of(group.input), group.keys);
  for (const sparql::Aggregate& aggregate : group.aggregates) {
    if (aggregate.kind == sparql::Aggregate::Kind::Count) bindings.certain.insert(aggregate.result);
    bindings.possible.insert(aggregate.result);
  }
  return bindings;
}

Bindings bindings_of(const op::Union& alternatives) {
  VariableSet certain = alternatives.inputs.front()->certain;
  std::vector<Variable> possible;
  for (const PlanPtr& input : alternatives.inputs) {
    certain = certain & input->certain;
    possible.insert(possible.end(), input->possible.begin(), input->possible.end());
  }
  return {certain, VariableSet(std::move(possible))};
}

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
