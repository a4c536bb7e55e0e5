#include "federation/endpoint/engine_services.h"

#include <algorithm>

#include "sparql/evaluator.h"
#include "sparql/traversal.h"

namespace weft::federation {

using namespace sparql;

namespace {

constexpr std::string_view kLabelService = "http://wikiba.se/ontology#label";
constexpr std::string_view kDeclares = "urn:weft:label";

std::string_view address_of(const Pattern& pattern) {
  const auto* service = pattern.as<Service>();
  return service != nullptr && service->address.term() != nullptr ? (*service->address.term())->text() : "";
}

/// Maps the triple patterns of each label service. `around` is the body of the SERVICE to the endpoint.
using TripleMap = std::function<void(std::vector<TriplePattern>& triples, const Pattern& around)>;

PatternPtr map_label_services(const PatternPtr& pattern, const Pattern& around, const TripleMap& map) {
  const auto* service = pattern->as<Service>();
  if (address_of(*pattern) != kLabelService || service->input->as<Bgp>() == nullptr) {
    const Pattern& body = service != nullptr ? *service->input : around;
    return map_children(pattern, [&](const PatternPtr& part) { return map_label_services(part, body, map); });
  }
  Bgp parameters = *service->input->as<Bgp>();
  map(parameters.triples, around);
  return make_pattern(Service{service->address, make_pattern(std::move(parameters)), service->silent});
}

VariableSet variables_anywhere(const PatternPtr& pattern) {
  std::vector<Variable> variables;
  rename_variables(pattern, [&](const Variable& variable) { return variables.emplace_back(variable); });
  return VariableSet(std::move(variables));
}

}  // namespace

bool is_engine_service(const Pattern& pattern) {
  constexpr std::array<std::string_view, 5> kPrefixes = {
      "http://wikiba.se/ontology#", "http://www.bigdata.com/", "https://qlever.cs.uni-freiburg.de/pathSearch/",
      "https://qlever.cs.uni-freiburg.de/spatialSearch/", "http://www.ontotext.com/"};
  return std::ranges::any_of(kPrefixes,
                             [&](std::string_view prefix) { return address_of(pattern).starts_with(prefix); });
}

bool has_engine_predicate(const TriplePattern& triple) {
  constexpr std::array kNamespaces = {"bif:",
                                      "http://www.openlinksw.com/schemas/bif#",
                                      "http://www.bigdata.com/",
                                      "http://www.ontotext.com/",
                                      "http://jena.apache.org/",
                                      "http://qlever.cs.uni-freiburg.de/builtin-functions/",
                                      "tag:stardog:api:"};
  const std::string_view iri = triple.predicate.term() != nullptr ? (*triple.predicate.term())->text() : "";
  return std::ranges::any_of(kNamespaces, [&](const char* start) { return iri.starts_with(start); });
}

bool needs_its_engine(const PatternPtr& pattern) {
  return unknown_function(pattern) || any_pattern(pattern, [&](const Pattern& node) {
           return is_engine_service(node) ||
                  (node.as<Bgp>() != nullptr && std::ranges::any_of(node.as<Bgp>()->triples, has_engine_predicate));
         });
}

PatternPtr with_label_variables(const PatternPtr& query) {
  if (!any_pattern(query, is_engine_service)) return query;
  const VariableSet used = variables_anywhere(query);
  return map_label_services(query, *query, [&](std::vector<TriplePattern>& triples, const Pattern& around) {
    for (const Variable& variable : used) {
      for (const char* suffix : {"Label", "AltLabel", "Description"}) {
        const Variable name = variable + suffix;
        if (!used.contains(name) || around.possible.contains(name)) continue;
        const Slot declares(rdf::OwnedTerm::iri(kDeclares));
        triples.push_back({declares, declares, Slot(name)});
      }
    }
  });
}

PatternPtr without_label_variables(const PatternPtr& pattern) {
  return map_label_services(pattern, *pattern, [](std::vector<TriplePattern>& triples, const Pattern&) {
    const Slot declares(rdf::OwnedTerm::iri(kDeclares));
    std::erase_if(triples, [&](const TriplePattern& triple) { return triple.predicate == declares; });
  });
}

}  // namespace weft::federation
