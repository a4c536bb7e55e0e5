#include "federation/endpoint/pushdown.h"

#include <algorithm>

#include "federation/endpoint/cautious_filter.h"
#include "federation/endpoint/portable.h"
#include "federation/endpoint/select.h"
#include "rdf/results/readable.h"
#include "sparql/printer.h"
#include "sparql/traversal.h"

namespace weft::federation {

using namespace sparql;
using rdf::TermType;

namespace {

// Engines plan a larger request slowly, or refuse it.
constexpr size_t kMostTriples = 32;
constexpr size_t kMostNodes = 200;
constexpr size_t kMostOptionals = 8;

bool is_sendable(const Slot* slot) { return slot->term() == nullptr || is_printable(slot->term()->get()); }

bool is_portable_node(const Profile& profile, const Pattern& pattern) {
  if (const auto* bgp = pattern.as<Bgp>()) {
    return bgp->triples.size() <= kMostTriples && std::ranges::all_of(bgp->triples, [](const TriplePattern& triple) {
             return std::ranges::all_of(triple.slots(), is_sendable);
           });
  }
  if (const auto* group = pattern.as<Group>()) {
    const bool only_counts = std::ranges::all_of(group->aggregates, [](const Aggregate& aggregate) {
      return aggregate.kind == Aggregate::Kind::Count && (aggregate.argument || !aggregate.distinct);
    });
    if (!only_counts) return false;
  }
  if (pattern.as<PathPattern>() || pattern.as<Service>() || pattern.as<Graph>()) return false;
  // Some engines respell the literals of VALUES and BIND.
  if (const auto* values = pattern.as<Values>()) {
    const auto is_sendable_iri = [](rdf::Term term) { return term.is_iri() && is_printable(term); };
    return values->rows->rows > 0 && values->rows->rows <= profile.block_keys && values->rows->columns.size() == 1 &&
           std::ranges::all_of(values->rows->columns[0], is_sendable_iri);
  }
  if (pattern.as<OrderBy>() != nullptr && !profile.orders_by_code_point) return false;
  if (const auto* extend = pattern.as<Extend>()) return extend->value->as<Variable>() != nullptr;
  return std::ranges::all_of(expressions(pattern), is_portable);
}

bool has_only_links(const Path& path) {
  if (path.kind == Path::Kind::Link) return path.iri->is_bound() && is_printable(path.iri.get());
  return path.kind <= Path::Kind::Alternative && path.parts.size() <= kMostTriples &&
         std::ranges::all_of(path.parts, has_only_links);
}

/// The one path on which engines agree: `DISTINCT { <iri> step+ ?node }`. They differ in paths of no steps, in repeats,
/// and in how they join a path.
bool is_reach_of_iri(const Pattern& pattern) {
  const auto* path = pattern.as<Distinct>() != nullptr ? pattern.as<Distinct>()->input->as<PathPattern>() : nullptr;
  return path != nullptr && path->subject.term() != nullptr && (*path->subject.term())->is_iri() &&
         is_sendable(&path->subject) && path->object.variable() != nullptr &&
         path->path.kind == Path::Kind::OneOrMore && has_only_links(path->path.parts.front());
}

/// An engine that matches literals by value joins on them wrongly.
bool joins_only_on_resources(const Bgp& bgp) {
  const VariableSet resources = resource_variables(bgp);
  VariableSet objects;
  return std::ranges::all_of(bgp.triples, [&](const TriplePattern& triple) {
    const Variable* object = triple.object.variable();
    if (object == nullptr || resources.contains(*object)) return true;
    const bool is_first = !objects.contains(*object);
    objects.insert(*object);
    return is_first;
  });
}

/// In a join, Virtuoso forgets that the two must be equal.
bool repeats_variable(const TriplePattern& triple) {
  const auto is_variable = [](const Slot* slot) { return slot->variable() != nullptr; };
  return static_cast<size_t>(std::ranges::count_if(triple.slots(), is_variable)) > triple.variables().size();
}

/// For connected patterns. Virtuoso loses rows of `?a ?p ?b . ?b ?p ?a`.
bool has_no_cycle(const Bgp& bgp) {
  if (bgp.triples.size() > 1 && std::ranges::any_of(bgp.triples, repeats_variable)) return false;
  size_t occurrences = 0;
  VariableSet all;
  for (TriplePattern triple : bgp.triples) {
    triple.graph.reset();
    occurrences += triple.variables().size();
    all |= triple.variables();
  }
  return occurrences - all.size() < std::max<size_t>(bgp.triples.size(), 1);
}

}  // namespace

bool engine_evaluates(const Profile& profile, const PatternPtr& pattern) {
  if (const auto* bgp = pattern->as<Bgp>()) {
    return bgp->triples.size() <= kMostTriples &&
           (profile.matches_terms || (joins_only_on_resources(*bgp) && has_no_cycle(*bgp)));
  }
  if (!profile.standard_expressions || !profile.matches_terms || profile.repeats_triples) {
    // Behind an OPTIONAL, no variable can stand in for a constant that it would match wrongly.
    const auto is_plain = [](const TriplePattern& triple) {
      return !triple.graph && !repeats_variable(triple) && std::ranges::all_of(triple.slots(), [](const Slot* slot) {
        return is_sendable(slot) && (slot->term() == nullptr || (*slot->term())->is_iri());
      });
    };
    const Bgp* required = pattern->depth <= kMostOptionals ? before_optional_values(*pattern) : nullptr;
    return required != nullptr && std::ranges::all_of(required->triples, is_plain) &&
           engine_evaluates(profile, make_pattern(*required));
  }
  if (is_reach_of_iri(*pattern)) return true;
  size_t nodes = 0;
  return !any_pattern(pattern,
                      [&](const Pattern& node) { return ++nodes > kMostNodes || !is_portable_node(profile, node); });
}

const Bgp* before_optional_values(const Pattern& pattern) {
  const auto* join = pattern.as<LeftJoin>();
  if (join == nullptr) return pattern.as<Bgp>();
  const TriplePattern* arm = single_triple(*join->right);
  const Bgp* required = arm != nullptr && !join->condition ? before_optional_values(*join->left) : nullptr;
  if (required == nullptr || arm->graph) return nullptr;
  const Variable* subject = arm->subject.variable();
  const Variable* object = arm->object.variable();
  const bool adds_value = subject != nullptr && resource_variables(*required).contains(*subject) && object != nullptr &&
                          !join->left->possible.contains(*object);
  return adds_value && arm->predicate.term() != nullptr && is_sendable(&arm->predicate) ? required : nullptr;
}

ExprPtr filter_for_engine(const Profile& profile, const ExprPtr& filter, bool may_test_resource) {
  if (!profile.standard_expressions) return cautious_filter(filter, may_test_resource);
  return portable_filter(filter);
}

bool can_send(const Profile& profile, rdf::Term term) {
  if (!is_printable(term)) return false;
  if (profile.matches_terms) return true;
  // Such an engine parses what it is sent, fails the query on a value that it cannot hold, and misses some doubles and
  // times.
  switch (term.type()) {
    case TermType::Iri:
    case TermType::SmallInteger: return true;
    case TermType::String:
    case TermType::LangString: return term.text().find('\0') == std::string_view::npos;
    case TermType::Boolean: return term.text() == "true" || term.text() == "false";
    case TermType::Decimal: return term.text().size() <= 15 && rdf::is_bare_literal(term);
    case TermType::OtherLiteral:
      if (term.datatype().ends_with("#int") || term.datatype().ends_with("#long"))
        return whole_number(term).has_value();
      return !term.datatype().starts_with("http://www.w3.org/") && !term.datatype().starts_with("http://www.open");
    default: return false;
  }
}

VariableSet resource_variables(const Bgp& bgp) {
  VariableSet variables;
  for (TriplePattern triple : bgp.triples) {
    triple.object = triple.subject;
    variables |= triple.variables();
  }
  return variables;
}

}  // namespace weft::federation
