#include "federation/view/view.h"

#include <algorithm>
#include <utility>

#include "sparql/printer.h"

namespace weft::federation::view {

using sparql::Slot;
using sparql::TriplePattern;

void View::derive(const Triple& held, std::vector<Triple>& seen) const {
  if (!vocabulary) return schema->entail(held, seen);
  if (!schema) return vocabulary->to_global(held, seen);
  thread_local std::vector<Triple> renamed;
  renamed.clear();
  vocabulary->to_global(held, renamed);
  for (const Triple& triple : renamed) schema->entail(triple, seen);
}

std::vector<rdf::Quad> View::derive(std::span<const rdf::Quad> held) const {
  std::vector<rdf::Quad> quads;
  std::vector<Triple> seen;
  for (const rdf::Quad& quad : held) {
    seen.clear();
    derive({quad.subject, quad.predicate, quad.object}, seen);
    for (const auto& [subject, predicate, object] : seen) quads.push_back({subject, predicate, object, quad.graph});
  }
  return quads;
}

std::vector<Way> View::premises(const Way& seen) const {
  std::vector<Way> ways = schema ? schema->premises(seen) : std::vector{seen};
  if (vocabulary) {
    for (const Way& global : std::exchange(ways, {})) vocabulary->to_local(global, ways);
  }
  std::erase_if(ways, [](const Way& way) { return std::ranges::count(way.choices, Terms()) > 0; });
  return ways;
}

bool View::is_exact_for(const TriplePattern& pattern) const {
  if (pattern.predicate.term() == nullptr || (vocabulary && vocabulary->maps_entities())) return false;
  const rdf::Term predicate = pattern.predicate.term()->get();
  const bool has_class = pattern.object.term() != nullptr;
  if (schema) return !schema->follows_from_types(predicate) || (has_class && !schema->types_have_types());
  return predicate != rdf_type() || has_class || !vocabulary->maps_classes();
}

bool View::keeps_literals_of(const TriplePattern& pattern) const {
  return !schema ||
         (pattern.predicate.term() != nullptr && !schema->follows_from_types(pattern.predicate.term()->get()));
}

std::shared_ptr<const rdf::Batch> as_table(const rdf::Variable& variable, const Terms& terms) {
  return std::make_shared<rdf::Batch>(
      rdf::detached({.rows = terms.size(), .variables = {variable}, .columns = {terms}}));
}

Way way_of(const TriplePattern& pattern) {
  Way way;
  for (size_t i = 0; i < way.choices.size(); ++i) {
    if (const rdf::OwnedTerm* constant = slot_at(pattern, i).term()) way.choices[i] = Terms{constant->get()};
  }
  return way;
}

bool is_spelled_out(const Way& way, Position position) {
  // The predicate comes first, since databases and endpoints gain the most from knowing it.
  size_t combinations = 1;
  for (const Position next : {kPredicate, kObject, kSubject}) {
    const Choice& choice = way.choices[next];
    const auto is_constant = [&](rdf::Term term) {
      return sparql::is_printable(term) && (next == kObject || term.is_iri());
    };
    const bool fits = choice && combinations * choice->size() <= kFewTerms && std::ranges::all_of(*choice, is_constant);
    if (next == position) return fits;
    if (fits) combinations *= choice->size();
  }
  return false;
}

std::vector<TriplePattern> spell_out(const Way& way, const TriplePattern& others) {
  constexpr std::array kSlots = {&TriplePattern::subject, &TriplePattern::predicate, &TriplePattern::object};
  std::vector<TriplePattern> patterns = {others};
  for (const Position position : {kSubject, kPredicate, kObject}) {
    if (!is_spelled_out(way, position)) continue;
    for (const TriplePattern& open : std::exchange(patterns, {})) {
      for (const rdf::Term term : *way.choices[position])
        patterns.emplace_back(open).*kSlots[position] = Slot(rdf::OwnedTerm(term));
    }
  }
  return patterns;
}

}  // namespace weft::federation::view
