#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace weft::rdf {

/// What a term is. For a literal this names its datatype, and does not promise that its lexical form is valid.
enum class TermType : uint8_t {
  Unbound,
  Blank,
  Iri,
  String,
  LangString,
  Boolean,
  SmallInteger,  // An xsd:integer in canonical spelling that fits 64 bits. Always held inline.
  Integer,       // Any other xsd:integer.
  Decimal,
  Float,
  Double,
  DateTime,
  Date,
  OtherLiteral,
};

inline constexpr size_t kMaxTermBytes = (size_t{1} << 28) - 1;

/// One cell of a batch: an inline integer, or a view of text that something else keeps alive, usually an Arena.
/// Terms are equal by spelling and datatype; only language tags ignore case.
class Term {
 public:
  Term() = default;

  /// Views `text`. Not for integers, LangString or OtherLiteral, which an Arena makes.
  static Term view(TermType type, std::string_view text);
  static Term iri(std::string_view text) { return view(TermType::Iri, text); }
  static Term string(std::string_view text) { return view(TermType::String, text); }
  static Term boolean(bool value);
  static Term integer(int64_t value) {
    Term term;
    term.integer_ = value;
    term.hash_ = static_cast<uint32_t>((static_cast<uint64_t>(value) * 0x9E3779B97F4A7C15ULL) >> 32);
    term.size_and_type_ = static_cast<uint32_t>(TermType::SmallInteger);
    return term;
  }

  TermType type() const { return static_cast<TermType>(size_and_type_ & 15); }
  bool is_bound() const { return type() != TermType::Unbound; }
  bool is_blank() const { return type() == TermType::Blank; }
  bool is_iri() const { return type() == TermType::Iri; }
  bool is_literal() const { return type() >= TermType::String; }

  /// The IRI, label or lexical form. Empty for a SmallInteger: LexicalForm spells every term.
  std::string_view text() const {
    return type() == TermType::SmallInteger ? std::string_view() : std::string_view(data_, size());
  }
  int64_t small_integer() const { return integer_; }
  /// Empty unless this is a LangString.
  std::string_view language() const { return type() == TermType::LangString ? suffix() : std::string_view(); }
  /// Empty unless this is a literal.
  std::string_view datatype() const;
  bool has_suffix() const { return type() == TermType::LangString || type() == TermType::OtherLiteral; }
  /// Only if it has one: the language tag or datatype IRI, which follows the text behind its own 32-bit length.
  std::string_view suffix() const {
    uint32_t length = 0;
    std::memcpy(&length, data_ + size(), sizeof length);
    return {data_ + size() + sizeof length, length};
  }
  uint32_t hash() const { return hash_; }

  friend bool operator==(const Term& a, const Term& b) {
    if (a.hash_ != b.hash_ || a.size_and_type_ != b.size_and_type_) return false;
    return a.integer_ == b.integer_ || (a.type() != TermType::SmallInteger && a.same_text(b));
  }

 private:
  friend class Arena;

  size_t size() const { return size_and_type_ >> 4; }
  bool same_text(const Term& other) const;

  union {
    const char* data_;
    int64_t integer_ = 0;
  };
  uint32_t hash_ = 0;
  uint32_t size_and_type_ = 0;
};

struct TermHash {
  size_t operator()(const Term& term) const { return term.hash(); }
};

/// The text of any bound term, without allocating. The view lives as long as this object and the term's text.
class LexicalForm {
 public:
  explicit LexicalForm(Term term);
  LexicalForm(const LexicalForm&) = delete;
  std::string_view view() const& { return view_; }

 private:
  std::array<char, 20> digits_;
  std::string_view view_;
};

/// The type that literals of this datatype IRI have: Integer for xsd:integer, OtherLiteral if it has none of its own.
TermType literal_type(std::string_view datatype);

/// Appends the term as N-Triples spells it, which SPARQL and Turtle read too. Appends nothing for an unbound one.
void append_ntriples(std::string& out, Term term);
std::string to_ntriples(Term term);

}  // namespace weft::rdf
