#include "federation/access/graph_limit.h"

#include <algorithm>

#include "federation/endpoint/engine_services.h"
#include "sparql/traversal.h"

namespace weft::federation {

using namespace sparql;

namespace {

const Variable kGraph = "#granted";

}  // namespace

VariableSet graph_variables(const std::vector<TriplePattern>& triples) {
  VariableSet variables;
  for (const TriplePattern& triple : triples) {
    if (triple.graph && triple.graph->variable() != nullptr) variables.insert(*triple.graph->variable());
  }
  return variables;
}

std::vector<TriplePattern> GraphLimit::readings(const TriplePattern& triple) const {
  std::vector<TriplePattern> found;
  if (has_engine_predicate(triple)) return found;
  if (triple.graph) {
    const rdf::OwnedTerm* name = triple.graph->term();
    if (name != nullptr ? grant_.allows(name->get()) : grant_.has_named_graphs()) found.push_back(triple);
    return found;
  }
  if (default_graph_.own_triples) found.push_back(triple);
  if (default_graph_.named_graphs) {
    const std::vector<rdf::OwnedTerm> listed = grant_.listed_graphs();
    found.emplace_back(triple).graph = listed.size() == 1 ? Slot(listed.front()) : Slot(kGraph);
  }
  return found;
}

bool GraphLimit::may_repeat(const TriplePattern& triple) const {
  return !triple.graph && default_graph_.named_graphs &&
         (default_graph_.own_triples || grant_.listed_graphs().size() != 1);
}

PatternPtr GraphLimit::in_granted_graphs(std::vector<TriplePattern> readings) const {
  std::vector<ExprPtr> conditions;
  for (const Variable& graph : graph_variables(readings)) conditions.push_back(grant_.condition(graph));
  const PatternPtr bgp = make_pattern(Bgp{std::move(readings)});
  return conditions.empty() ? bgp : make_pattern(Filter{bgp, conjunction(std::move(conditions))});
}

PatternPtr GraphLimit::rewrite_triples(const std::vector<TriplePattern>& triples) const {
  std::vector<TriplePattern> plain;
  std::vector<PatternPtr> operands;
  for (const TriplePattern& triple : triples) {
    const std::vector<TriplePattern> found = readings(triple);
    if (found.empty()) return nullptr;
    if (!may_repeat(triple)) {
      plain.push_back(found.front());
      continue;
    }
    PatternPtr matches = in_granted_graphs({found.front()});
    if (found.size() > 1) matches = make_pattern(Union{{matches, in_granted_graphs({found.back()})}});
    operands.push_back(make_pattern(Distinct{make_pattern(Project{matches, triple.variables().list()})}));
  }
  if (!plain.empty() || operands.empty()) operands.push_back(in_granted_graphs(std::move(plain)));
  return join_of(std::move(operands));
}

PatternPtr GraphLimit::rewrite(const PatternPtr& pattern) const {
  if (const auto* bgp = pattern->as<Bgp>()) return rewrite_triples(bgp->triples);
  if (pattern->as<Graph>() != nullptr || pattern->as<Service>() != nullptr) return nullptr;
  if (pattern->as<PathPattern>() != nullptr) {
    return default_graph_.own_triples && !default_graph_.named_graphs ? pattern : nullptr;
  }
  bool is_whole = true;
  const PatternMap below = [&](const PatternPtr& part) {
    const PatternPtr rewritten = is_whole ? rewrite(part) : nullptr;
    is_whole = rewritten != nullptr;
    return is_whole ? rewritten : part;
  };
  const PatternPtr result = map_subpatterns(pattern, below);
  return is_whole ? result : nullptr;
}

}  // namespace weft::federation
