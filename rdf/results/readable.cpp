#include "rdf/results/readable.h"

#include <algorithm>

#include "rdf/escape.h"
#include "rdf/unicode.h"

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

bool is_plain_in_name(char c) { return is_alphanumeric(c) || c == '_' || c == '-'; }

}  // namespace

Abbreviations::Abbreviations(const std::map<std::string, std::string>& iri_of_prefix) {
  for (const auto& [prefix, iri] : iri_of_prefix) prefix_of_iri_.emplace(iri, prefix);
}

void Abbreviations::append(std::string& out, std::string_view iri) const {
  std::string_view stem = iri;
  while (!prefix_of_iri_.empty() && !stem.empty() && is_plain_in_name(stem.back())) stem.remove_suffix(1);
  for (auto entry = prefix_of_iri_.lower_bound(stem); entry != prefix_of_iri_.end() && entry->first <= iri; ++entry) {
    const auto& [start, prefix] = *entry;
    if (!iri.starts_with(start) || iri.substr(start.size()).starts_with('-')) continue;
    out.append(prefix).append(":").append(iri.substr(start.size()));
    return;
  }
  append_ntriples(out, Term::iri(iri));
}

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

void append_turtle(std::string& out, Term term, const Abbreviations& prefixes) {
  if (term.is_iri()) return prefixes.append(out, term.text());
  if (term.type() <= TermType::LangString) return append_ntriples(out, term);
  const LexicalForm form(term);
  if (is_bare_literal(term)) {
    out += form.view();
    return;
  }
  out += '"';
  kStringEscaper.append(out, form.view());
  out += "\"^^";
  prefixes.append(out, term.datatype());
}

}  // namespace weft::rdf
