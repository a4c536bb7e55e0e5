#include "rdf/results/readable.h"

#include <algorithm>
#include <cctype>

#include "rdf/escape.h"

namespace weft::rdf {
namespace {

bool skip_one_of(std::string_view& text, std::string_view characters) {
  if (text.empty() || characters.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

size_t skip_digits(std::string_view& text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(digits);
  return digits;
}

/// The type that Turtle gives this text as a number, or Unbound.
TermType number_type(std::string_view text) {
  skip_one_of(text, "+-");
  const size_t whole_digits = skip_digits(text);
  if (text.empty()) return whole_digits > 0 ? TermType::Integer : TermType::Unbound;
  const size_t fraction_digits = skip_one_of(text, ".") ? skip_digits(text) : 0;
  if (text.empty()) return fraction_digits > 0 ? TermType::Decimal : TermType::Unbound;
  if (whole_digits + fraction_digits == 0 || !skip_one_of(text, "eE")) return TermType::Unbound;
  skip_one_of(text, "+-");
  return skip_digits(text) > 0 && text.empty() ? TermType::Double : TermType::Unbound;
}

bool is_plain_local_name(std::string_view name) {
  return !name.starts_with('-') &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; });
}

void append_short_iri(std::string& out, std::string_view iri, const std::map<std::string, std::string>& prefixes) {
  for (const auto& [prefix, start] : prefixes) {
    if (!iri.starts_with(start) || !is_plain_local_name(iri.substr(start.size()))) continue;
    out.append(prefix).append(":").append(iri.substr(start.size()));
    return;
  }
  append_ntriples(out, Term::iri(iri));
}

}  // namespace

bool is_bare_literal(Term term) {
  switch (term.type()) {
    case TermType::SmallInteger: return true;
    case TermType::Boolean: return term.text() == "true" || term.text() == "false";
    case TermType::Integer:
    case TermType::Decimal:
    case TermType::Double: return number_type(term.text()) == term.type();
    default: return false;
  }
}

void append_turtle(std::string& out, Term term, const std::map<std::string, std::string>& prefixes) {
  if (term.is_iri()) return append_short_iri(out, term.text(), prefixes);
  if (term.type() <= TermType::LangString) return append_ntriples(out, term);
  const LexicalForm form(term);
  if (is_bare_literal(term)) {
    out += form.view();
    return;
  }
  out += '"';
  kStringEscaper.append(out, form.view());
  out += "\"^^";
  append_short_iri(out, term.datatype(), prefixes);
}

}  // namespace weft::rdf
