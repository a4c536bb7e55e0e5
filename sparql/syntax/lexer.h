#pragma once

#include <cstdint>
#include <string>

#include "rdf/unicode.h"
#include "sparql/syntax/query_text.h"

namespace weft::sparql {

struct Token {
  /// A Keyword is a word or a piece of punctuation.
  enum class Kind : uint8_t {
    End,
    Keyword,
    Iri,
    PrefixedName,
    Blank,
    Variable,
    String,
    LangTag,
    Integer,
    Decimal,
    Double
  };
  Kind kind = Kind::End;
  /// Without delimiters, and with escapes undone. Words other than `a` are in upper case.
  std::string text;
  size_t offset = 0, end = 0;
};

/// The terminals of SPARQL 1.1, section 19.8. A \u escape may stand in a string, an IRI or a name, and never ends one.
class Lexer {
 public:
  explicit Lexer(const QueryText& source) : source_(source), text_(source.view()) {}

  Token next();

 private:
  char byte(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  /// The character at the cursor, which may be a \u escape.
  rdf::CodePoint peek() const;
  bool take_if(bool (*test)(char32_t), std::string& out);
  void skip_space();
  bool at_number() const;
  size_t exponent_length(size_t ahead) const;

  // Each of these reads at the cursor, and appends what it read.
  Token::Kind read(std::string& out);
  bool read_iri(std::string& out);
  void read_string(std::string& out);
  void read_escape(std::string& out);
  Token::Kind read_number(std::string& out);
  void read_language_tag(std::string& out);
  bool read_variable(std::string& out);
  void read_blank(std::string& out);
  Token::Kind read_word(std::string& out);
  void read_local_name(std::string& out);
  bool read_local_character(std::string& out);
  bool read_name_character(std::string& out);
  /// The rest of a name, which may hold dots but does not end in one.
  void read_dotted_name(std::string& out, bool (Lexer::*read_character)(std::string&));
  void read_punctuation(std::string& out);

  const QueryText& source_;
  std::string_view text_;
  size_t at_ = 0;
};

}  // namespace weft::sparql
