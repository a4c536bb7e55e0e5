#include "planner/planner.h"

#include <fmt/core.h>

#include <algorithm>

#include "federation/endpoint/engine_services.h"
#include "planner/correlation.h"
#include "sparql/evaluator.h"
#include "sparql/traversal.h"

namespace weft::planner {

using namespace sparql;

namespace {

PatternPtr without_services(const PatternPtr& pattern) {
  if (pattern->as<Service>() != nullptr) return make_pattern(Bgp{});
  return map_subpatterns(pattern, without_services);
}

/// Whether the order of its rows is part of its answer.
bool is_ordered(const Pattern& pattern) {
  if (pattern.as<OrderBy>() != nullptr) return true;
  const bool keeps_order =
      pattern.as<Project>() || pattern.as<Distinct>() || pattern.as<Reduced>() || pattern.as<Slice>();
  return keeps_order && is_ordered(*children(pattern).front());
}

Scope inside(const Graph& graph, Scope scope) {
  scope.graph.name = graph.name;
  return scope;
}

}  // namespace

Planner::Planner(const federation::Settings& settings, const Knowledge& knowledge, SourceDirectory& directory,
                 FreshVariables& fresh)
    : settings_(settings), rules_(settings.rules_off), knowledge_(knowledge), directory_(directory), fresh_(fresh) {}

Scope Planner::scope_over(const std::vector<federation::Source*>& sources, const Dataset* dataset) {
  auto members = std::make_shared<std::vector<Member>>();
  for (federation::Source* source : sources)
    std::ranges::copy(directory_.parts_of(*source), std::back_inserter(*members));
  return {.members = members, .graph = {.dataset = dataset}};
}

PatternPtr Planner::prepare(const PatternPtr& pattern, const Scope& scope) {
  if (const std::optional<std::string> iri = unknown_function(without_services(pattern))) {
    throw InputError(fmt::format(
        "weft does not know the function <{}>; inside SERVICE, an endpoint that does can evaluate it", *iri));
  }
  return rules_.rewrite(normalize(federation::with_label_variables(pattern), scope.graph, fresh_));
}

void Planner::add_questions(const PatternPtr& pattern, const Scope& scope, Questions& questions) {
  if (const auto* bgp = pattern->as<Bgp>()) {
    for (const TriplePattern& triple : bgp->triples) {
      const std::string key = pattern_key(triple);
      for (const Member& member : *scope.members) questions.patterns[member.origin].try_emplace(key, triple);
      if (scope.members->empty() || scope.members->front().origin == scope.members->back().origin) continue;
      questions.members = scope.members;
      for (const Slot* end : {&triple.subject, &triple.object}) {
        if (end->variable() != nullptr) questions.uses[*end->variable()].push_back(triple);
      }
    }
  } else if (const auto* path = pattern->as<PathPattern>()) {
    add_questions(path_step(path->path, fresh_.next(), fresh_.next(), scope), scope, questions);
  } else if (const auto* graph = pattern->as<Graph>()) {
    add_questions(graph->input, inside(*graph, scope), questions);
  } else if (const auto* service = pattern->as<Service>()) {
    if (service->silent || service->address.variable() != nullptr) return;
    if (is_sent_whole(*service, scope)) {
      // Whether it may be depends on the engine, which a probe of no patterns finds out.
      federation::Source& source = directory_.service((*service->address.term())->text());
      if (source.engine() == nullptr && !federation::needs_its_engine(service->input))
        questions.patterns.try_emplace(&source);
      return;
    }
    add_questions(opened(pattern).body, opened(pattern).scope, questions);
  } else {
    for (const PatternPtr& part : subpatterns(*pattern)) add_questions(part, scope, questions);
  }
}

PlanPtr Planner::plan(const PatternPtr& pattern, const Demand& demand) {
  Demand own = demand;
  own.variables = (demand.variables & pattern->mentioned) | demand.scope.carried();
  own.keys = demand.keys & size_of(pattern, demand.scope).keyable;
  if (!pattern->deterministic) {
    own.distinct = own.counts = false;
    if (demand.distinct) own.limit.reset();
  }
  // A join keeps no order, so the outer rows must meet an ordered pattern beneath its sort.
  const bool keeps_order = is_ordered(*pattern) && pattern->as<Slice>() == nullptr;
  if (own.scope.outer && !keeps_order && !depends_on_outer(pattern, own.scope.outer->variables)) {
    return with_carried_variables(plan_join(pattern, {}, own), own);
  }
  if (PlanPtr whole = is_ordered(*pattern) ? nullptr : plan_at_one_source(pattern, own)) return whole;
  return with_carried_variables(plan_node(pattern, own), own);
}

void Planner::forget_estimates() {
  sizes_.clear();
  sole_members_.clear();
}

PlanPtr Planner::plan_node(const PatternPtr& pattern, const Demand& demand) {
  return std::visit(Overloaded{
                        [&](const Bgp&) { return plan_join(pattern, {}, demand); },
                        [&](const Join&) { return plan_join(pattern, {}, demand); },
                        [&](const PathPattern& path) { return plan_path(path, demand); },
                        [&](const Union& alternatives) { return plan_union(alternatives, demand); },
                        [&](const LeftJoin& join) { return plan_left_join(join, demand); },
                        [&](const Minus& minus) { return plan_minus(minus, demand); },
                        [&](const Filter& filter) { return plan_filter(filter, demand); },
                        [&](const Extend& extend) { return plan_extend(extend, demand); },
                        [&](const Graph& graph) { return plan_graph(graph, demand); },
                        [&](const Service&) { return plan_service(pattern, {}, demand); },
                        [&](const Values& values) { return make_plan(op::Rows{values.rows}, values.rows->rows); },
                        [&](const Group& group) { return plan_group(group, demand); },
                        [&](const OrderBy& order) { return plan_order(order, demand); },
                        [&](const Project& project) { return plan_project(project, demand); },
                        [&](const Distinct& distinct) { return plan_distinct(distinct.input, demand); },
                        [&](const Reduced& reduced) { return plan(reduced.input, demand); },
                        [&](const Slice& slice) { return plan_slice(slice, demand); },
                    },
                    pattern->op);
}

PlanPtr Planner::plan_union(const Union& alternatives, const Demand& demand) {
  std::vector<PlanPtr> branches;
  branches.reserve(alternatives.operands.size());
  for (const PatternPtr& operand : alternatives.operands) branches.push_back(plan(operand, demand));
  return union_plan(std::move(branches));
}

PlanPtr Planner::plan_graph(const Graph& graph, const Demand& demand) {
  Demand input = demand;
  input.scope = inside(graph, demand.scope);
  const Variable* name = graph.name.variable();
  if (name != nullptr) input.limit.reset();
  PlanPtr result = plan(graph.input, input);
  if (name == nullptr || !demand.scope.outer || !demand.scope.outer->variables.contains(*name) || result->is_empty())
    return result;
  // A solution that matches no triple has its name from the outer row, and that may be the name of no graph.
  return join_with_graph_names(result, result->estimated_rows, input);
}

PlanPtr Planner::join_with_graph_names(const PlanPtr& left, double rows, const Demand& demand) {
  const Variable& name = *demand.scope.graph.variable();
  const Demand names = Demand::of_all({demand.scope.members}, {name});
  return join_with(left, {.what = plan(graph_names(name, demand.scope.graph.dataset, fresh_), names)}, {}, rows,
                   demand);
}

// A pattern that does not bind what its scope carries has the same solutions for each outer row and in each graph.
PlanPtr Planner::with_carried_variables(PlanPtr plan, const Demand& demand) {
  const Scope& scope = demand.scope;
  if (scope.outer && !plan->is_empty() && !plan->certain.contains(scope.outer->number)) {
    const Operand seed{.what = seed_plan(*scope.outer)};
    plan = join_with(plan, seed, {}, plan->estimated_rows * scope.outer->rows, demand);
  }
  const Variable* graph = scope.graph.variable();
  if (graph == nullptr || plan->is_empty() || plan->certain.contains(*graph)) return plan;
  return join_with_graph_names(plan, plan->estimated_rows * 10, demand);
}

const Size& Planner::size_of(const PatternPtr& pattern, const Scope& scope) {
  const auto known = sizes_.find(pattern);
  return known != sizes_.end() ? known->second : sizes_.emplace(pattern, derive_size(pattern, scope)).first->second;
}

Size Planner::derive_size(const PatternPtr& pattern, const Scope& scope) {
  if (const auto* path = pattern->as<PathPattern>()) return size_of_path(*path, scope);
  if (const auto* graph = pattern->as<Graph>()) return size_of(graph->input, inside(*graph, scope));
  if (pattern->as<Service>() != nullptr) return size_of_service(pattern, scope);

  Size size;
  const std::vector<PatternPtr> parts = children(*pattern);
  if (const auto* bgp = pattern->as<Bgp>()) {
    VariableSet local;
    for (const Leaf& leaf : single_leaves(bgp->triples, scope, local)) size = joined(std::move(size), leaf.size);
  } else if (const auto* values = pattern->as<Values>()) {
    size.rows = static_cast<double>(values->rows->rows);
    for (const Variable& variable : pattern->possible) size.domains[variable] = size.rows;
  } else if (pattern->as<Union>() != nullptr) {
    size.rows = 0;
    for (const PatternPtr& part : parts) size = united(std::move(size), size_of(part, scope));
  } else if (pattern->as<Join>() != nullptr) {
    for (const PatternPtr& part : parts) size = joined(std::move(size), size_of(part, scope));
  } else {
    size = size_of(parts.front(), scope);
  }

  if (const auto* filter = pattern->as<Filter>()) size.rows *= selectivity(filter->condition);
  if (const auto* group = pattern->as<Group>()) {
    double groups = 1;
    for (const Variable& key : group->keys) groups *= size.domain(key);
    size.rows = group->keys.empty() ? 1 : std::min(size.rows, groups);
  }
  if (const auto* slice = pattern->as<Slice>()) {
    if (slice->limit) size.rows = std::min(size.rows, static_cast<double>(*slice->limit));
    size.keyable = {};  // Keys would change which rows are the first.
  }
  size.keyable = size.keyable & pattern->certain;
  std::erase_if(size.domains, [&](const auto& entry) { return !pattern->possible.contains(entry.first); });
  if (const auto* extend = pattern->as<Extend>()) size.domains[extend->variable] = size.rows;
  return size;
}

}  // namespace weft::planner
