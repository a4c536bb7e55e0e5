#include "federation/access/grant.h"

#include <fmt/core.h>

#include <algorithm>

#include "rdf/iri.h"
#include "weft/error.h"

namespace weft::federation {

using namespace sparql;

Grant::Grant(const std::vector<std::string>& graphs) {
  for (const std::string& graph : graphs) {
    const bool is_iri = rdf::is_valid_iri(graph);
    if (graph == "default") {
      has_default_graph_ = true;
    } else if (is_iri && graph.find('*') == std::string::npos) {
      names_.insert(graph);
    } else if (graph == "*" || (is_iri && graph.find('*') == graph.size() - 1)) {
      prefixes_.push_back(graph.substr(0, graph.size() - 1));
    } else {
      throw InputError(fmt::format(
          "the graph '{}' is not \"default\", a whole IRI without < and >, or the start of one followed by *", graph));
    }
  }
}

bool Grant::allows(rdf::Term graph) const {
  const auto begins_it = [&](const std::string& prefix) { return graph.text().starts_with(prefix); };
  return graph.is_iri() && (names_.contains(graph.text()) || std::ranges::any_of(prefixes_, begins_it));
}

std::vector<rdf::OwnedTerm> Grant::listed_graphs() const {
  std::vector<rdf::OwnedTerm> graphs;
  if (prefixes_.empty()) std::ranges::transform(names_, std::back_inserter(graphs), rdf::OwnedTerm::iri);
  return graphs;
}

std::vector<Grant> Grant::pieces() const {
  const std::vector<std::string> none;
  Grant covered(none);
  std::vector<Grant> pieces;
  // In this order a wildcard comes before all that it covers.
  for (const std::string& prefix : std::set(prefixes_.begin(), prefixes_.end())) {
    if (covered.allows(rdf::Term::iri(prefix))) continue;
    covered.prefixes_.push_back(prefix);
    pieces.emplace_back(none).prefixes_ = {prefix};
  }
  Grant listed(none);
  for (const std::string& name : names_) {
    if (!covered.allows(rdf::Term::iri(name))) listed.names_.insert(name);
  }
  if (listed.has_named_graphs()) pieces.push_back(std::move(listed));
  return pieces;
}

ExprPtr Grant::condition(const Variable& graph, Spelling spelling) const {
  const ExprPtr name = make_expr(graph);
  std::vector<ExprPtr> tests;
  std::vector<ExprPtr> listed = {name};
  for (const std::string& iri : names_) listed.push_back(make_expr(rdf::OwnedTerm::iri(iri)));
  if (!names_.empty()) tests.push_back(make_call(Function::In, std::move(listed)));
  const ExprPtr text = spelling == Spelling::Standard ? make_call(Function::Str, {name}) : name;
  for (const std::string& prefix : prefixes_) {
    const ExprPtr start = make_expr(rdf::OwnedTerm(rdf::Term::string(prefix)));
    tests.push_back(prefix.empty() ? make_call(Function::IsIri, {name})
                                   : make_call(Function::StrStarts, {text, start}));
  }
  return disjunction(std::move(tests));
}

}  // namespace weft::federation
