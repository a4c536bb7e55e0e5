#include "rdf/term.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <charconv>

#include "rdf/escape.h"
#include "rdf/unicode.h"
#include "rdf/vocabulary.h"
#include "weft/error.h"

namespace weft::rdf {
namespace {

// Indexed by TermType.
constexpr std::array<std::string_view, 13> kDatatypes = {
    "",
    "",
    "",
    "http://www.w3.org/2001/XMLSchema#string",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#langString",
    "http://www.w3.org/2001/XMLSchema#boolean",
    "http://www.w3.org/2001/XMLSchema#integer",
    "http://www.w3.org/2001/XMLSchema#integer",
    "http://www.w3.org/2001/XMLSchema#decimal",
    "http://www.w3.org/2001/XMLSchema#float",
    "http://www.w3.org/2001/XMLSchema#double",
    "http://www.w3.org/2001/XMLSchema#dateTime",
    "http://www.w3.org/2001/XMLSchema#date",
};

void append_iri(std::string& out, std::string_view iri) {
  out += '<';
  kIriEscaper.append(out, iri);
  out += '>';
}

}  // namespace

Term Term::view(TermType type, std::string_view text) {
  if (text.size() > kMaxTermBytes) throw Error("a term is larger than the limit of 256 MB");
  Term term;
  term.data_ = text.empty() && text.data() == nullptr ? "" : text.data();
  term.hash_ = static_cast<uint32_t>(XXH3_64bits(text.data(), text.size())) + static_cast<uint32_t>(type);
  term.size_and_type_ = static_cast<uint32_t>(text.size() << 4) | static_cast<uint32_t>(type);
  return term;
}

Term Term::boolean(bool value) {
  static const std::array<Term, 2> terms = {view(TermType::Boolean, "false"), view(TermType::Boolean, "true")};
  return terms[value ? 1 : 0];
}

std::string_view Term::datatype() const {
  return type() == TermType::OtherLiteral ? suffix() : kDatatypes[static_cast<size_t>(type())];
}

bool Term::same_text(const Term& other) const {
  if (std::memcmp(data_, other.data_, size()) != 0) return false;
  if (!has_suffix()) return true;
  const std::string_view mine = suffix();
  const std::string_view theirs = other.suffix();
  if (type() == TermType::OtherLiteral) return mine == theirs;
  return equal_ignoring_ascii_case(mine, theirs);
}

LexicalForm::LexicalForm(Term term) : view_(term.text()) {
  if (term.type() != TermType::SmallInteger) return;
  view_ = {digits_.data(), std::to_chars(digits_.data(), digits_.data() + digits_.size(), term.small_integer()).ptr};
}

TermType literal_type(std::string_view datatype) {
  if (!datatype.starts_with(kXsd)) return TermType::OtherLiteral;
  for (const TermType type : {TermType::Integer, TermType::String, TermType::Decimal, TermType::Double,
                              TermType::DateTime, TermType::Date, TermType::Boolean, TermType::Float}) {
    if (datatype == kDatatypes[static_cast<size_t>(type)]) return type;
  }
  return TermType::OtherLiteral;
}

void append_ntriples(std::string& out, Term term) {
  if (!term.is_bound()) return;
  if (term.is_iri()) return append_iri(out, term.text());
  if (term.is_blank()) {
    out.append("_:").append(term.text());
    return;
  }
  const LexicalForm form(term);
  out += '"';
  kStringEscaper.append(out, form.view());
  out += '"';
  if (term.type() == TermType::LangString) {
    out.append("@").append(term.language());
  } else if (term.type() != TermType::String) {
    out += "^^";
    append_iri(out, term.datatype());
  }
}

std::string to_ntriples(Term term) {
  std::string out;
  append_ntriples(out, term);
  return out;
}

}  // namespace weft::rdf
