#include "federation/sql/mapping/renaming.h"

#include <algorithm>
#include <utility>

namespace weft::federation::sql {
namespace {

bool is_constant(const TermMap& map) { return map.constant->is_bound(); }

TermMap with_constant(TermMap map, rdf::Term term) {
  map.constant = rdf::OwnedTerm(term);
  return map;
}

/// `property` with one global predicate in place of its own.
PredicateObjectMap renamed(PredicateObjectMap property, const TermMap& predicate, const view::Vocabulary& vocabulary) {
  property.predicates = {predicate};
  if (predicate.constant.get() != view::rdf_type()) return property;
  for (const TermMap& object : std::exchange(property.objects, {})) {
    const rdf::Term local = object.constant.get();
    for (const rdf::Term global : vocabulary.global_classes(local))
      property.objects.push_back(with_constant(object, global));
  }
  return property;
}

}  // namespace

bool renames_only_constants(const view::Vocabulary& vocabulary, const std::optional<Mapping>& mapping) {
  if (vocabulary.maps_entities()) return false;
  const view::Terms class_predicates =
      vocabulary.maps_classes() ? vocabulary.local_properties(view::rdf_type()) : view::Terms();
  if (!mapping) return std::ranges::all_of(class_predicates, [](rdf::Term term) { return term == view::rdf_type(); });
  const auto is_renamable = [&](const PredicateObjectMap& property) {
    const bool has_fixed_objects = property.references.empty() && std::ranges::all_of(property.objects, is_constant);
    return std::ranges::all_of(property.predicates, [&](const TermMap& predicate) {
      return is_constant(predicate) &&
             (has_fixed_objects || std::ranges::count(class_predicates, predicate.constant.get()) == 0);
    });
  };
  return std::ranges::all_of(*mapping,
                             [&](const TriplesMap& map) { return std::ranges::all_of(map.properties, is_renamable); });
}

Mapping renamed(Mapping mapping, const view::Vocabulary& vocabulary) {
  for (TriplesMap& map : mapping) {
    for (const PredicateObjectMap& property : std::exchange(map.properties, {})) {
      for (const TermMap& predicate : property.predicates) {
        const rdf::Term local = predicate.constant.get();
        for (const rdf::Term global : vocabulary.global_properties(local)) {
          map.properties.push_back(renamed(property, with_constant(predicate, global), vocabulary));
        }
      }
    }
  }
  return mapping;
}

}  // namespace weft::federation::sql
