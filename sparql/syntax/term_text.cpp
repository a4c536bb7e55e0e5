#include "sparql/syntax/term_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "rdf/iri.h"
#include "rdf/unicode.h"
#include "sparql/printer.h"
#include "weft/error.h"

namespace weft::sparql {
namespace {

using rdf::TermType;

bool is_printable_iri(std::string_view iri) { return rdf::has_only_iri_characters(iri) && rdf::is_utf8(iri); }
bool is_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, rdf::is_digit); }

bool needs_no_quotes(rdf::Term term) {
  std::string_view text = term.text();
  if (term.type() == TermType::Boolean) return text == "true" || text == "false";
  if (term.type() != TermType::Decimal) return term.type() == TermType::SmallInteger;
  if (text.starts_with('-')) text.remove_prefix(1);
  const size_t point = text.find('.');
  return point != std::string_view::npos && is_digits(text.substr(0, point)) && is_digits(text.substr(point + 1));
}

/// Section 19.2 has endpoints undo \u escapes before they parse, and some take the end of `\\u0022` for one. With that
/// `u` itself written as an escape, every endpoint reads the same string.
void append_guarding_backslashes(std::string& out, std::string_view quoted) {
  for (size_t at = 0; at < quoted.size(); ++at) {
    out += quoted[at];
    if (quoted[at] != '\\') continue;
    out += quoted[++at];
    if (quoted[at] == '\\' && (quoted[at + 1] | 32) == 'u') out += quoted[++at] == 'u' ? "\\u0075" : "\\u0055";
  }
}

int tightness(const Path& path) {
  switch (path.kind) {
    case Path::Kind::Alternative: return 0;
    case Path::Kind::Sequence: return 1;
    case Path::Kind::Inverse: return 2;
    case Path::Kind::ZeroOrOne:
    case Path::Kind::ZeroOrMore:
    case Path::Kind::OneOrMore: return 3;
    case Path::Kind::Link:
    case Path::Kind::Negated: break;
  }
  return 4;
}

void append_parts(std::string& out, const Path& path, std::string_view before, char between, std::string_view after) {
  out += before;
  for (const Path& part : path.parts) {
    if (&part != &path.parts.front()) out += between;
    const bool bracketed = path.kind != Path::Kind::Negated && tightness(part) <= tightness(path);
    if (bracketed) out += '(';
    append_path(out, part);
    if (bracketed) out += ')';
  }
  out += after;
}

}  // namespace

bool is_printable(rdf::Term term) {
  if (term.is_iri()) return is_printable_iri(term.text());
  if (!term.is_literal() || !rdf::is_utf8(term.text())) return false;
  if (term.type() == TermType::LangString) return rdf::is_language_tag(term.language());
  return term.type() != TermType::OtherLiteral || is_printable_iri(term.datatype());
}

void append_constant(std::string& out, rdf::Term term) {
  if (!is_printable(term)) throw Error(fmt::format("SPARQL has no way to write the term {}", rdf::to_ntriples(term)));
  if (term.is_iri()) {
    out.append(1, '<').append(term.text()).append(1, '>');
  } else if (needs_no_quotes(term)) {
    const rdf::LexicalForm form(term);
    out += form.view();
  } else if (term.text().find('\\') == std::string_view::npos) {
    rdf::append_ntriples(out, term);
  } else {
    append_guarding_backslashes(out, rdf::to_ntriples(term));
  }
}

void append_iri(std::string& out, rdf::Term term) {
  if (!term.is_iri()) throw Error(fmt::format("SPARQL needs an IRI in the place of {}", rdf::to_ntriples(term)));
  append_constant(out, term);
}

void append_path(std::string& out, const Path& path) {
  switch (path.kind) {
    case Path::Kind::Link: return append_iri(out, path.iri.get());
    case Path::Kind::Inverse: return append_parts(out, path, "^", ' ', "");
    case Path::Kind::Sequence: return append_parts(out, path, "", '/', "");
    case Path::Kind::Alternative: return append_parts(out, path, "", '|', "");
    case Path::Kind::ZeroOrOne: return append_parts(out, path, "", ' ', "?");
    case Path::Kind::ZeroOrMore: return append_parts(out, path, "", ' ', "*");
    case Path::Kind::OneOrMore: return append_parts(out, path, "", ' ', "+");
    case Path::Kind::Negated: return append_parts(out, path, "!(", '|', ")");
  }
}

}  // namespace weft::sparql
