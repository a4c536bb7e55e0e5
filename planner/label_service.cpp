#include "planner/label_service.h"

#include "sparql/traversal.h"

namespace weft::planner {

using namespace sparql;

namespace {

constexpr std::string_view kLabelService = "http://wikiba.se/ontology#label";

struct Field {
  std::string_view suffix, predicate;
};
constexpr std::array kFields = {Field{"Label", "http://www.w3.org/2000/01/rdf-schema#label"},
                                Field{"AltLabel", "http://www.w3.org/2004/02/skos/core#altLabel"},
                                Field{"Description", "http://schema.org/description"}};

bool is_label_service(const Pattern& pattern) {
  const auto* service = pattern.as<Service>();
  return service != nullptr && service->address.term() != nullptr &&
         (*service->address.term())->text() == kLabelService;
}

/// `around` is the body of the SERVICE to the endpoint, once the walk is inside one.
PatternPtr spell_out(const PatternPtr& pattern, const VariableSet& used, const Pattern* around) {
  const auto* service = pattern->as<Service>();
  if (!is_label_service(*pattern)) {
    const Pattern* body = service != nullptr ? service->input.get() : around;
    return map_children(pattern, [&](const PatternPtr& part) { return spell_out(part, used, body); });
  }
  const auto* parameters = service->input->as<Bgp>();
  // With variables of its own it is in its manual mode, and binds only those.
  if (around == nullptr || parameters == nullptr || !service->input->possible.empty()) return pattern;
  Bgp spelled = *parameters;
  for (const Variable& variable : around->possible) {
    for (const Field& field : kFields) {
      const Variable name = variable + std::string(field.suffix);
      if (!used.contains(name) || around->possible.contains(name)) continue;
      spelled.triples.push_back({Slot(variable), Slot(rdf::OwnedTerm::iri(field.predicate)), Slot(name)});
    }
  }
  return make_pattern(Service{service->address, make_pattern(std::move(spelled)), service->silent});
}

}  // namespace

PatternPtr with_label_variables(const PatternPtr& query) {
  if (!any_pattern(query, is_label_service)) return query;
  std::vector<Variable> used;
  rename_variables(query, [&](const Variable& variable) { return used.emplace_back(variable); });
  return spell_out(query, VariableSet(std::move(used)), nullptr);
}

}  // namespace weft::planner
