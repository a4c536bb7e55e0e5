// Section 17.4.2: functions on RDF terms.

#include "rdf/iri.h"
#include "rdf/unicode.h"
#include "rdf/vocabulary.h"
#include "sparql/eval/functions.h"

namespace weft::sparql::eval {
namespace {

Term same_term(Arguments in, Frame&) { return Term::boolean(in[0] == in[1]); }
Term is_iri(Arguments in, Frame&) { return Term::boolean(in[0].is_iri()); }
Term is_blank(Arguments in, Frame&) { return Term::boolean(in[0].is_blank()); }
Term is_literal(Arguments in, Frame&) { return Term::boolean(in[0].is_literal()); }
Term is_numeric(Arguments in, Frame&) { return Term::boolean(Number::of(in[0]).has_value()); }
Term lang(Arguments in, Frame&) { return in[0].is_literal() ? Term::string(in[0].language()) : Term(); }
Term datatype(Arguments in, Frame&) { return in[0].is_literal() ? Term::iri(in[0].datatype()) : Term(); }

Term str(Arguments in, Frame& frame) {
  if (in[0].type() != TermType::SmallInteger) return in[0].is_blank() ? Term() : Term::string(in[0].text());
  const rdf::LexicalForm digits(in[0]);
  return frame.arena.string(digits.view());
}

Term iri(Term value, std::string_view base, Frame& frame) {
  if (value.is_iri()) return value;
  if (!is_plain_string(value) || !rdf::has_only_iri_characters(value.text())) return {};
  if (rdf::is_absolute_iri(value.text())) return Term::iri(value.text());
  return base.empty() ? Term() : frame.arena.iri(rdf::resolve_iri(base, value.text()));
}

Term str_dt(Arguments in, Frame& frame) {
  const std::string_view type = in[1].text();
  const bool needs_language = type.starts_with(rdf::kRdf) && type.substr(rdf::kRdf.size()) == "langString";
  return is_plain_string(in[0]) && in[1].is_iri() && !needs_language ? frame.arena.literal(in[0].text(), type) : Term();
}

Term str_lang(Arguments in, Frame& frame) {
  if (!is_plain_string(in[0]) || !is_plain_string(in[1]) || !rdf::is_language_tag(in[1].text())) return {};
  return frame.arena.lang_string(in[0].text(), in[1].text());
}

}  // namespace

NodePtr compile_term_function(Function function, Nodes& arguments, const Environment& environment) {
  switch (function) {
    case Function::SameTerm: return make_strict(arguments, same_term);
    case Function::IsIri: return make_strict(arguments, is_iri);
    case Function::IsBlank: return make_strict(arguments, is_blank);
    case Function::IsLiteral: return make_strict(arguments, is_literal);
    case Function::IsNumeric: return make_strict(arguments, is_numeric);
    case Function::Str: return make_strict(arguments, str);
    case Function::Lang: return make_strict(arguments, lang);
    case Function::Datatype: return make_strict(arguments, datatype);
    case Function::StrDt: return make_strict(arguments, str_dt);
    case Function::StrLang: return make_strict(arguments, str_lang);
    case Function::Iri:
      return make_strict(arguments,
                         [base = environment.base](Arguments in, Frame& frame) { return iri(in[0], base, frame); });
    default: return nullptr;
  }
}

}  // namespace weft::sparql::eval
