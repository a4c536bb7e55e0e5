// Paths with `*`, `+` and `?` from or to a constant. Between two variables, the mediator's search is the quicker: it
// starts only from the nodes that the rest of the query gives, and reads each edge once.
#include "federation/sql/translation/term_identity.h"
#include "federation/sql/translation/translator.h"

namespace weft::federation::sql {

using namespace sparql;

namespace {

/// No query can spell these, and the planner invents none like them.
const Variable kFrom = "#from";
const Variable kTo = "#node";
constexpr const char* kReached = "weft_reached";

/// One step along the path, whose inner nodes are named after `name`.
PatternPtr step_of(const Variable& from, const Path& path, const Variable& to, const Variable& name) {
  require(path.kind <= Path::Kind::Alternative && (path.kind != Path::Kind::Link || path.iri->is_bound()));
  if (path.kind == Path::Kind::Link) return make_pattern(Bgp{{{Slot(from), Slot(path.iri), Slot(to)}}});
  if (path.kind == Path::Kind::Inverse) return step_of(to, path.parts.front(), from, name);
  const bool is_sequence = path.kind == Path::Kind::Sequence;
  const auto inner = [&](size_t i) { return name + "." + std::to_string(i); };
  std::vector<PatternPtr> parts;
  for (size_t i = 0; i < path.parts.size(); ++i) {
    const bool is_last = i + 1 == path.parts.size();
    parts.push_back(step_of(is_sequence && i > 0 ? inner(i - 1) : from, path.parts[i],
                            is_sequence && !is_last ? inner(i) : to, inner(i)));
  }
  return is_sequence ? make_pattern(Join{std::move(parts)}) : make_pattern(Union{std::move(parts)});
}

}  // namespace

Relation Translator::path(const PathPattern& pattern) {
  const bool forward = pattern.subject.term() != nullptr;
  const Slot& start = forward ? pattern.subject : pattern.object;
  const Slot& end = forward ? pattern.object : pattern.subject;
  require(start.term() != nullptr);
  const SqlTerm origin = SqlTerm::constant(start.term()->get());
  const PatternPtr step = step_of(forward ? kFrom : kTo, pattern.path.parts.front(), forward ? kTo : kFrom, "#via");

  Relation reached = translate(step, {{kFrom, kTo}, true});
  if (!reached.is_empty()) reached.filter(same_term(reached.bindings.at(kFrom), origin, dialect_).holds);
  if (pattern.path.kind != Path::Kind::ZeroOrOne && !reached.is_empty()) reached = closure(reached, step);
  if (pattern.path.kind != Path::Kind::OneOrMore) {
    reached = distinct(unite({std::move(reached), {.bindings = {{kTo, origin}}}}, {kTo}, aliases_, dialect_), {kTo});
  }
  if (reached.is_empty()) return reached;
  const SqlTerm node = reached.bindings.at(kTo);
  reached.keep_variables({});
  if (end.term() != nullptr) {
    reached.filter(same_term(node, SqlTerm::constant(end.term()->get()), dialect_).holds);
  } else {
    reached.bindings[*end.variable()] = node;
  }
  return reached;
}

Relation Translator::closure(const Relation& first_steps, const PatternPtr& step) {
  require(dialect_.has_recursion);
  Subquery first(aliases_);
  Subquery further = first;
  first.add_key(kTo, first_steps.bindings.at(kTo), dialect_);
  first.ensure_witness();
  const Relation so_far = first.named(kReached, 1);

  // It is translated just as for the first steps, so its columns have the same types, as a recursion demands.
  Relation next = translate(step, {{kFrom, kTo}, true});
  const Sql goes_on = same_term(so_far.bindings.at(kTo), next.bindings.at(kFrom), dialect_).holds;
  require(goes_on.has_equality || goes_on.is_false());
  next.from.insert(next.from.begin(), so_far.from[0]);
  next.filter(goes_on);
  further.add_key(kTo, next.bindings.at(kTo), dialect_);
  further.ensure_witness();
  const Sql both = listed({first_steps.select(first.columns()), next.select(further.columns())}, "\nUNION\n");
  return first.relation(compose("WITH RECURSIVE {0} AS ({1})\nSELECT * FROM {0}", {kReached, both.indented()}),
                        next.rows);
}

}  // namespace weft::federation::sql
