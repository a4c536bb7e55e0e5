#include <fmt/core.h>

#include <set>

#include "rdf/iri.h"
#include "rdf/vocabulary.h"
#include "sparql/syntax/grammar.h"

namespace weft::sparql {

using Kind = Token::Kind;

namespace {

std::string_view usual_namespace(std::string_view prefix) {
  if (prefix == "rdf") return rdf::kRdf;
  if (prefix == "xsd") return rdf::kXsd;
  if (prefix == "rdfs") return "http://www.w3.org/2000/01/rdf-schema#";
  return prefix == "owl" ? "http://www.w3.org/2002/07/owl#" : "...";
}

}  // namespace

bool Grammar::at_number() const { return at(Kind::Integer) || at(Kind::Decimal) || at(Kind::Double); }

bool Grammar::at_constant() const { return at_iri() || at_number() || at(Kind::String) || at("TRUE") || at("FALSE"); }

std::string Grammar::iri() {
  if (at(Kind::Iri)) return rdf::resolve_iri(base_, advance());
  if (!at(Kind::PrefixedName)) expected("an IRI");
  const std::string prefix = token_.text.substr(0, token_.text.find(':'));
  const auto found = prefixes_.find(prefix);
  if (found == prefixes_.end()) {
    if (source_.view().substr(token_.end).starts_with("//")) fail("write a whole IRI between '<' and '>'");
    fail(fmt::format("unknown prefix '{0}:'; declare it with PREFIX {0}: <{1}>", prefix, usual_namespace(prefix)));
  }
  return rdf::resolve_iri(base_, found->second + advance().substr(prefix.size() + 1));
}

rdf::Term Grammar::constant(rdf::Arena& arena) {
  if (at_iri()) return arena.iri(iri());
  if (at(Kind::Integer)) return arena.literal(advance(), rdf::TermType::Integer);
  if (at(Kind::Decimal)) return arena.literal(advance(), rdf::TermType::Decimal);
  if (at(Kind::Double)) return arena.literal(advance(), rdf::TermType::Double);
  if (at("TRUE") || at("FALSE")) return rdf::Term::boolean(advance() == "TRUE");
  if (!at(Kind::String)) expected("an IRI or a literal");
  const std::string text = advance();
  if (at(Kind::LangTag)) return arena.lang_string(text, advance());
  return accept("^^") ? arena.literal(text, iri()) : arena.string(text);
}

rdf::OwnedTerm Grammar::constant() {
  rdf::Arena arena;
  return rdf::OwnedTerm(constant(arena));
}

Variable Grammar::variable() {
  if (!at(Kind::Variable)) expected("a variable");
  return uses_.emplace_back(advance());
}

Slot Grammar::variable_or_iri() {
  if (at(Kind::Variable)) return Slot(variable());
  if (!at_iri()) expected("a variable or an IRI");
  return Slot(rdf::OwnedTerm::iri(iri()));
}

Variable Grammar::hidden_variable(char kind) { return fmt::format("#{}{}", kind, ++hidden_count_); }

Variable Grammar::labelled_blank() {
  BlankLabel& label = blank_labels_[token_.text];
  if (label.variable.empty()) label = {hidden_variable('b'), block_};
  if (label.block != block_) {
    fail(fmt::format("blank node _:{} is used in two basic graph patterns; use a variable instead", token_.text));
  }
  advance();
  return label.variable;
}

PatternPtr Grammar::data_block() {
  std::vector<Variable> variables;
  const bool bracketed = accept("(");
  if (bracketed) {
    std::set<Variable> seen;
    while (!accept(")")) {
      if (at(Kind::Variable) && !seen.insert(token_.text).second) {
        fail(fmt::format("VALUES names ?{} twice", token_.text));
      }
      variables.push_back(variable());
    }
  } else {
    variables.push_back(variable());
  }
  auto rows = std::make_shared<rdf::Batch>(rdf::Batch::with_variables(std::move(variables)));
  rdf::Arena& arena = rows->new_arena();
  expect("{");
  while (!accept("}")) data_row(*rows, arena, bracketed);
  return make_pattern(Values{std::move(rows)});
}

void Grammar::data_row(rdf::Batch& rows, rdf::Arena& arena, bool bracketed) {
  const auto wrong_width = [&] { fail(fmt::format("each row of this VALUES needs {} value(s)", rows.columns.size())); };
  if (bracketed) expect("(");
  for (rdf::Column& column : rows.columns) {
    if (bracketed && at(")")) wrong_width();
    column.push_back(accept("UNDEF") ? rdf::Term() : constant(arena));
  }
  if (bracketed && (at_constant() || at("UNDEF"))) wrong_width();
  if (bracketed) expect(")");
  ++rows.rows;
}

}  // namespace weft::sparql
