#include "mediator/terms.h"

#include <fmt/core.h>

#include "rdf/iri.h"
#include "rdf/unicode.h"
#include "rdf/vocabulary.h"
#include "weft/error.h"

namespace weft {

Term Term::string(std::string value, std::string language) {
  std::string datatype = language.empty() ? std::string(rdf::kXsd) + "string" : std::string(rdf::kRdf) + "langString";
  return {Kind::Literal, std::move(value), std::move(datatype), std::move(language)};
}

Term Term::integer(int64_t value) { return mediator::public_term(rdf::Term::integer(value)); }
Term Term::boolean(bool value) { return mediator::public_term(rdf::Term::boolean(value)); }

namespace mediator {
namespace {

const std::string& checked_text(const std::string& text) {
  if (!rdf::is_utf8(text)) throw InputError("the text of a term is not UTF-8");
  return text;
}

const std::string& checked_iri(const std::string& iri) {
  if (rdf::is_valid_iri(checked_text(iri))) return iri;
  throw InputError(fmt::format("{} is not an absolute IRI", rdf::to_ntriples(rdf::Term::string(iri))));
}

rdf::Term literal(const Term& term, rdf::Arena& arena) {
  const std::string& text = checked_text(term.value);
  if (term.language.empty()) {
    return term.datatype.empty() ? arena.string(text) : arena.literal(text, checked_iri(term.datatype));
  }
  if (rdf::is_language_tag(term.language)) return arena.lang_string(text, term.language);
  throw InputError(fmt::format("{} is not a language tag", rdf::to_ntriples(rdf::Term::string(term.language))));
}

}  // namespace

Term public_term(rdf::Term term) {
  if (!term.is_bound()) return {};
  const rdf::LexicalForm form(term);
  const Term::Kind kind = term.is_literal() ? Term::Kind::Literal : term.is_iri() ? Term::Kind::Iri : Term::Kind::Blank;
  return {kind, std::string(form.view()), std::string(term.datatype()), std::string(term.language())};
}

rdf::Term internal_term(const Term& term, rdf::Arena& arena, std::string_view blank_scope) {
  switch (term.kind) {
    case Term::Kind::Unbound: return {};
    case Term::Kind::Iri: return arena.iri(checked_iri(term.value));
    case Term::Kind::Literal: return literal(term, arena);
    case Term::Kind::Blank: break;
  }
  if (blank_scope.empty()) throw InputError("a blank node cannot be given here, for it belongs to one source");
  return arena.blank(blank_scope, term.value);
}

}  // namespace mediator
}  // namespace weft
