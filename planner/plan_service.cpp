// SERVICE. A standard endpoint gets the body as it was written. For any other source, and where the body holds what the
// endpoint cannot know, weft evaluates it over that one source.
#include "federation/endpoint/engine_services.h"
#include "federation/endpoint/profile.h"
#include "planner/correlation.h"
#include "planner/planner.h"
#include "sparql/own_functions.h"
#include "sparql/traversal.h"

namespace weft::planner {

using namespace sparql;
using federation::is_engine_service;

namespace {

// Nothing is known of a body that is sent whole. It is taken to be large, so that it gets keys if there are any.
constexpr double kUnknownRows = 1e9;

std::string_view address_of(const Service& service) { return service.address.term()->get().text(); }

/// Such a service need not bind the variables of its pattern.
PatternPtr without_engine_services(const PatternPtr& pattern) {
  return is_engine_service(*pattern) ? make_pattern(Bgp{}) : map_children(pattern, without_engine_services);
}

}  // namespace

bool Planner::is_sent_whole(const Service& service, const Scope& scope) {
  if (is_engine_service(Pattern{service})) {
    throw InputError(
        "SERVICE <" + std::string(address_of(service)) +
        "> is a feature of one engine; put it, with the patterns that it works on, inside a SERVICE to that endpoint");
  }
  federation::Source& source = directory_.service(address_of(service));
  if (!source.traits().is_endpoint || source.wrapped() != nullptr) return false;
  if (has_endpoint_service(service.input) || calls_own_function(service.input)) return false;
  if (scope.outer && depends_on_outer(service.input, scope.outer->variables)) return false;
  if (federation::needs_its_engine(service.input)) return true;
  const federation::Profile* profile = source.engine();
  if (profile != nullptr && !profile->standard_expressions) return false;
  const bool has_parts = directory_.is_in_catalog(source) && directory_.parts_of(source).size() > 1;
  return !has_parts && !source.config().union_default_graph;
}

const Planner::OpenedService& Planner::opened(const PatternPtr& service) {
  if (const auto known = opened_services_.find(service); known != opened_services_.end()) return known->second;
  Scope scope = scope_over({&directory_.service(address_of(*service->as<Service>()))}, nullptr);
  PatternPtr body = prepare(service->as<Service>()->input, scope);
  return opened_services_.emplace(service, OpenedService{std::move(body), std::move(scope)}).first->second;
}

Size Planner::size_of_service(const PatternPtr& pattern, const Scope& scope) {
  const Service& service = *pattern->as<Service>();
  const bool is_deferred = service.silent || service.address.variable() != nullptr;
  if (!is_deferred && !is_sent_whole(service, scope)) return size_of(opened(pattern).body, opened(pattern).scope);
  Size size{.rows = kUnknownRows,
            .fetched_rows = kUnknownRows,
            .keyable = without_engine_services(service.input)->certain,
            .sources = 1,
            .row_cost = 200};
  for (const Variable& variable : pattern->possible) size.domains[variable] = kUnknownRows;
  if (service.address.variable() != nullptr) size.keyable.insert(*service.address.variable());
  // Each block of keys would make the body's choices anew. And once an endpoint's blank nodes have come in several
  // replies, only one request for everything keeps them apart.
  const bool must_go_once = !is_deferred && directory_.parts_of(directory_.service(address_of(service))).size() > 1;
  const bool chooses = any_pattern(service.input, [](const Pattern& node) { return node.as<Slice>() != nullptr; });
  if (must_go_once || chooses || !service.input->deterministic) size.keyable = {};
  return size;
}

PlanPtr Planner::plan_service(const PatternPtr& pattern, std::vector<ExprPtr> filters, const Demand& demand) {
  const Service& service = *pattern->as<Service>();
  const ExprPtr condition = conjunction(filters);
  if (service.silent || service.address.variable() != nullptr) {
    const auto deferred = std::make_shared<Demand>(demand.of_input(condition ? condition->variables : VariableSet()));
    deferred->scope.graph = {};
    PlanPtr result = make_plan(op::Service{pattern, deferred}, demand.keys.empty() ? kUnknownRows : demand.key_rows);
    return condition ? make_plan(op::Filter{result, condition}) : result;
  }

  Demand inside = demand;
  if (demand.scope.graph.variable() != nullptr) inside.limit.reset();
  if (!is_sent_whole(service, demand.scope)) {
    inside.scope = opened(pattern).scope;
    inside.scope.outer = demand.scope.outer;
    const PatternPtr& body = opened(pattern).body;
    return plan(condition ? rules_.rewrite(make_pattern(Filter{body, condition})) : body, inside);
  }
  federation::Source& source = directory_.service(address_of(service));
  const std::vector<Member> alone = {{&source, &source}};
  inside.scope.members = std::make_shared<std::vector<Member>>(alone);
  return make_fetch(service.input, {{}, alone, size_of(pattern, demand.scope)}, std::move(filters), inside);
}

}  // namespace weft::planner
