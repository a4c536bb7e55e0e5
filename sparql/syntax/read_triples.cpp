#include <fmt/core.h>

#include "rdf/vocabulary.h"
#include "sparql/limits.h"
#include "sparql/syntax/grammar.h"

namespace weft::sparql {
namespace {

Slot iri_slot(std::string_view iri) { return Slot(rdf::OwnedTerm::iri(iri)); }

Path wrapped(Path::Kind kind, Path part) {
  Path path{.kind = kind};
  path.parts.push_back(std::move(part));
  return path;
}

/// On its longest way, counting each repeat once.
size_t steps_in(const Path& path) {
  size_t steps = 0;
  for (const Path& part : path.parts)
    steps = path.kind == Path::Kind::Sequence ? steps + steps_in(part) : std::max(steps, steps_in(part));
  return std::max<size_t>(steps, 1);
}

Path unwrapped_if_single(Path path) { return path.parts.size() == 1 ? std::move(path.parts.front()) : std::move(path); }

}  // namespace

bool Grammar::at_triples() const {
  return at(Token::Kind::Variable) || at(Token::Kind::Blank) || at_constant() || at("[") || at("(");
}

bool Grammar::at_verb() const {
  return at(Token::Kind::Variable) || at_iri() || at("a") || at("^") || at("!") || at("(");
}

void Grammar::triples(Triples out) {
  const size_t size_before = out.join.size();
  const Slot subject = node(out);
  // A subject that brings triples of its own, as `[ :p :o ]` and `( 1 )` do, may stand alone.
  if (out.join.size() == size_before || at_verb()) property_list(subject, out);
}

void Grammar::property_list(const Slot& subject, Triples out) {
  do {
    const Verb predicate = verb(out);
    do {
      const Slot object = node(out);
      if (predicate.variable) {
        add_triple({subject, Slot(*predicate.variable), object}, out);
      } else {
        add_path(subject, predicate.path, object, out);
      }
    } while (accept(","));
    if (!at(";")) return;
    while (accept(";")) continue;
  } while (at_verb());
}

Grammar::Verb Grammar::verb(Triples out) {
  if (!at_verb()) expected("a predicate");
  if (at(Token::Kind::Variable)) return {.variable = variable()};
  return {.path = out.is_template ? link() : path()};
}

Slot Grammar::node(Triples out) {
  if (at(Token::Kind::Variable)) return Slot(variable());
  if (at(Token::Kind::Blank)) return Slot(labelled_blank());
  if (at_constant()) return Slot(constant());
  if (accept("(")) return collection(out);
  if (!accept("[")) expected("a variable, an IRI, a literal or a blank node");
  Slot blank(hidden_variable('b'));
  if (!at("]")) property_list(blank, out);
  expect("]");
  return blank;
}

Slot Grammar::collection(Triples out) {
  const auto next_cell = [&] { return at(")") ? iri_slot(rdf::kRdfNil) : Slot(hidden_variable('b')); };
  Slot head = next_cell();
  for (Slot cell = head; !accept(")");) {
    add_triple({cell, iri_slot(rdf::kRdfFirst), node(out)}, out);
    Slot rest = next_cell();
    add_triple({cell, iri_slot(rdf::kRdfRest), rest}, out);
    cell = std::move(rest);
  }
  return head;
}

void Grammar::add_triple(TriplePattern triple, Triples out) const {
  out.join.add(std::move(triple));
  if (!out.is_template) check_size(out.join);
}

/// Section 18.2.2.4: links, inverses and sequences become triple patterns.
void Grammar::add_path(const Slot& subject, const Path& path, const Slot& object, Triples out) {
  if (path.kind == Path::Kind::Link) return add_triple({subject, Slot(path.iri), object}, out);
  if (path.kind == Path::Kind::Inverse) return add_path(object, path.parts.front(), subject, out);
  if (path.kind != Path::Kind::Sequence) {
    out.join.add(make_pattern(PathPattern{subject, path, object}));
    return check_size(out.join);
  }
  Slot from = subject;
  for (const Path& step : path.parts) {
    Slot to = &step == &path.parts.back() ? object : Slot(hidden_variable('b'));
    add_path(from, step, to, out);
    from = std::move(to);
  }
}

Path Grammar::path() {
  Path choice = wrapped(Path::Kind::Alternative, path_sequence());
  while (accept("|")) choice.parts.push_back(path_sequence());
  return unwrapped_if_single(std::move(choice));
}

Path Grammar::path_sequence() {
  Path sequence = wrapped(Path::Kind::Sequence, path_step());
  while (accept("/")) sequence.parts.push_back(path_step());
  if (steps_in(sequence) > kMaxJoinOperands)
    fail(fmt::format("this path has more steps than the limit of {}", kMaxJoinOperands));
  return unwrapped_if_single(std::move(sequence));
}

Path Grammar::path_step() {
  const bool inverse = accept("^");
  Path step;
  if (accept("(")) {
    step = path();
    expect(")");
  } else {
    step = accept("!") ? negated_set() : link();
  }
  if (accept("?")) {
    step = wrapped(Path::Kind::ZeroOrOne, std::move(step));
  } else if (accept("*")) {
    step = wrapped(Path::Kind::ZeroOrMore, std::move(step));
  } else if (accept("+")) {
    step = wrapped(Path::Kind::OneOrMore, std::move(step));
  }
  return inverse ? wrapped(Path::Kind::Inverse, std::move(step)) : std::move(step);
}

Path Grammar::negated_set() {
  Path set{.kind = Path::Kind::Negated};
  const bool bracketed = accept("(");
  if (bracketed && accept(")")) return set;
  do {
    set.parts.push_back(accept("^") ? wrapped(Path::Kind::Inverse, link()) : link());
  } while (bracketed && accept("|"));
  if (bracketed) expect(")");
  return set;
}

Path Grammar::link() { return {.iri = accept("a") ? rdf::OwnedTerm::iri(rdf::kRdfType) : rdf::OwnedTerm::iri(iri())}; }

std::vector<TriplePattern> Grammar::triples_template() {
  JoinBuilder join;
  expect("{");
  while (at_triples()) {
    triples({join, true});
    if (!accept(".")) break;
  }
  expect("}");
  blank_labels_.clear();
  return join.take()->as<Bgp>()->triples;
}

}  // namespace weft::sparql
