#include "federation/sql/mapping/mapping_graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "rdf/vocabulary.h"
#include "weft/error.h"

namespace weft::federation::sql {
namespace {

constexpr std::string_view kNamespace = "http://www.w3.org/ns/r2rml#";

constexpr std::string_view kOfTriplesMaps[] = {"logicalTable", "subject", "subjectMap", "predicateObjectMap"};
constexpr std::string_view kOfTheirParts[] = {"child",         "class",
                                              "column",        "constant",
                                              "datatype",      "graph",
                                              "graphMap",      "inverseExpression",
                                              "joinCondition", "language",
                                              "object",        "objectMap",
                                              "parent",        "parentTriplesMap",
                                              "predicate",     "predicateMap",
                                              "sqlQuery",      "sqlVersion",
                                              "tableName",     "template",
                                              "termType"};

}  // namespace

MappingGraph::MappingGraph(const std::filesystem::path& file, const std::string& base) : file_(file) {
  if (file.extension() == ".obda") {
    throw InputError(file.string() + ": weft reads R2RML; convert this with `ontop mapping to-r2rml`");
  }
  rdf::read_file(file, rdf::known_syntax_of(file).value_or(rdf::Syntax::Turtle), {.base = base},
                 [this](std::span<const rdf::Quad> quads) {
                   for (const rdf::Quad& quad : quads) add(quad);
                 });
}

void MappingGraph::add(const rdf::Quad& quad) {
  const std::string_view property = local_name(arena_.copy(quad.predicate));
  const Node subject{arena_.copy(quad.subject), quad.line};
  const bool is_triples_map = std::ranges::count(kOfTriplesMaps, property) != 0 ||
                              (quad.predicate.text() == rdf::kRdfType && local_name(quad.object) == "TriplesMap");
  if (is_triples_map && std::ranges::count(triples_maps_, subject.term, &Node::term) == 0) {
    triples_maps_.push_back(subject);
  }
  if (quad.predicate.text() == "http://semweb.mmlab.be/ns/rml#logicalSource" ||
      quad.predicate.text() == "http://w3id.org/rml/logicalSource") {
    throw InputError(locate(subject) + ": weft reads R2RML, and not RML; write rr:logicalTable for rml:logicalSource");
  }
  if (property.empty()) return;
  if (!is_triples_map && std::ranges::count(kOfTheirParts, property) == 0) {
    throw InputError(fmt::format("{}: R2RML has no property rr:{}; check its spelling", locate(subject), property));
  }
  std::vector<Edge>& edges = edges_[subject.term];
  const auto repeats = [&](const Edge& edge) { return edge.object.term == quad.object && edge.property == property; };
  if (std::ranges::none_of(edges, repeats)) edges.push_back({property, {arena_.copy(quad.object), quad.line}});
}

std::vector<MappingGraph::Node> MappingGraph::all(Node subject, std::string_view property) const {
  std::vector<Node> objects;
  if (const auto found = edges_.find(subject.term); found != edges_.end()) {
    for (const Edge& edge : found->second) {
      if (edge.property == property) objects.push_back(edge.object);
    }
  }
  return objects;
}

std::string MappingGraph::locate(Node node) const { return fmt::format("{}:{}", file_, node.line); }

std::string_view MappingGraph::local_name(rdf::Term term) {
  return term.is_iri() && term.text().starts_with(kNamespace) ? term.text().substr(kNamespace.size()) : "";
}

}  // namespace weft::federation::sql
