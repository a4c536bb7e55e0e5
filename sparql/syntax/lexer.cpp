#include "sparql/syntax/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "rdf/iri.h"

namespace weft::sparql {
namespace {

using Kind = Token::Kind;

bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// PN_CHARS_BASE.
bool starts_name(char32_t c) { return rdf::is_letter(c) || (c >= 0x80 && rdf::is_wide_name_start(c)); }
bool is_any(char32_t /*c*/) { return true; }
bool starts_label(char32_t c) { return starts_name(c) || c == '_' || rdf::is_digit(c); }
bool continues_variable(char32_t c) { return starts_label(c) || (c >= 0x80 && rdf::is_wide_name_character(c)); }
bool continues_name(char32_t c) { return continues_variable(c) || c == '-'; }
bool continues_keyword(char32_t c) { return c < 0x80 && starts_label(c); }

}  // namespace

Token Lexer::next() {
  const size_t previous_end = at_;
  skip_space();
  if (at_ == text_.size()) return {.offset = previous_end, .end = previous_end};
  Token token{.offset = at_};
  token.kind = read(token.text);
  token.end = at_;
  return token;
}

rdf::CodePoint Lexer::peek() const {
  if (byte() != '\\' || (byte(1) != 'u' && byte(1) != 'U')) return rdf::first_code_point(text_.substr(at_));
  const size_t length = byte(1) == 'u' ? 4 : 8;
  const std::string_view digits = text_.substr(at_ + 2, length);
  uint32_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value, 16).ptr - digits.data() !=
      ptrdiff_t(length)) {
    source_.fail(at_, fmt::format("\\{} needs {} hexadecimal digits; write \\\\ for a backslash", byte(1), length));
  }
  if (value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF)) {
    source_.fail(at_, "this escape names no Unicode character; write one above U+FFFF as \\U and 8 digits");
  }
  return {value, length + 2};
}

bool Lexer::take_if(bool (*test)(char32_t), std::string& out) {
  const rdf::CodePoint next = peek();
  if (!test(next.value)) return false;
  rdf::append_utf8(out, next.value);
  at_ += next.width;
  return true;
}

void Lexer::skip_space() {
  while (is_among(byte(), " \t\r\n#")) {
    at_ = byte() == '#' ? std::min(text_.find_first_of("\r\n", at_), text_.size()) : at_ + 1;
  }
}

Kind Lexer::read(std::string& out) {
  if (byte() == '<' && read_iri(out)) return Kind::Iri;
  if ((byte() == '?' || byte() == '$') && read_variable(out)) return Kind::Variable;
  if (at_number()) return read_number(out);
  if (byte() == ':' || starts_name(peek().value)) return read_word(out);
  if (byte() == '"' || byte() == '\'') {
    read_string(out);
    return Kind::String;
  }
  if (byte() == '@') {
    read_language_tag(out);
    return Kind::LangTag;
  }
  if (byte() == '_' && byte(1) == ':') {
    read_blank(out);
    return Kind::Blank;
  }
  read_punctuation(out);
  return Kind::Keyword;
}

bool Lexer::read_iri(std::string& out) {
  const size_t start = at_;
  size_t end = start + 1;
  while (end < text_.size() && text_[end] != '<' && text_[end] != '>' && text_[end] != ' ') ++end;
  if (text_.substr(end, 1) != ">") return false;
  out = text_.substr(start + 1, end - start - 1);
  if (out.find('\\') != std::string::npos && !is_among('"', out)) {
    out.clear();
    for (++at_; at_ < end;) take_if(is_any, out);
  }
  const bool valid = rdf::has_only_iri_characters(out);
  at_ = valid ? end + 1 : start;
  if (!valid) out.clear();
  return valid;
}

void Lexer::read_string(std::string& out) {
  const size_t start = at_;
  const bool is_long = byte(1) == byte() && byte(2) == byte();
  const std::string_view quotes = text_.substr(at_, is_long ? 3 : 1);
  at_ += quotes.size();
  while (byte() != quotes[0] || text_.substr(at_, quotes.size()) != quotes) {
    if (at_ == text_.size() || (!is_long && (byte() == '\n' || byte() == '\r'))) {
      source_.fail(start, is_long ? "this string never ends" : "this string does not end on its line");
    }
    if (byte() == '\\') {
      read_escape(out);
    } else {
      out += text_[at_++];
    }
  }
  at_ += quotes.size();
}

void Lexer::read_escape(std::string& out) {
  if (byte(1) == 'u' || byte(1) == 'U') {
    take_if(is_any, out);
    return;
  }
  const size_t index = std::string_view("tbnrf\"'\\").find(byte(1));
  if (index == std::string_view::npos) source_.fail(at_, "unknown escape in a string; write \\\\ for a backslash");
  out += "\t\b\n\r\f\"'\\"[index];
  at_ += 2;
}

bool Lexer::at_number() const {
  const size_t sign = byte() == '+' || byte() == '-' ? 1 : 0;
  return rdf::is_digit(byte(sign)) || (byte(sign) == '.' && rdf::is_digit(byte(sign + 1)));
}

size_t Lexer::exponent_length(size_t ahead) const {
  if (byte(ahead) != 'e' && byte(ahead) != 'E') return 0;
  size_t length = is_among(byte(ahead + 1), "+-") ? 2 : 1;
  if (!rdf::is_digit(byte(ahead + length))) return 0;
  while (rdf::is_digit(byte(ahead + length))) ++length;
  return length;
}

Kind Lexer::read_number(std::string& out) {
  const size_t start = at_;
  Kind kind = Kind::Integer;
  if (is_among(byte(), "+-")) ++at_;
  while (rdf::is_digit(byte())) ++at_;
  if (byte() == '.' && (rdf::is_digit(byte(1)) || exponent_length(1) > 0)) {
    kind = Kind::Decimal;
    ++at_;
    while (rdf::is_digit(byte())) ++at_;
  }
  if (const size_t length = exponent_length(0); length > 0) {
    kind = Kind::Double;
    at_ += length;
  }
  out = text_.substr(start, at_ - start);
  return kind;
}

void Lexer::read_language_tag(std::string& out) {
  const size_t start = at_++;
  while (rdf::is_letter(byte())) ++at_;
  if (at_ == start + 1) source_.fail(start, "expected a language tag after '@'");
  while (byte() == '-' && (rdf::is_alphanumeric(byte(1)))) {
    ++at_;
    while (rdf::is_alphanumeric(byte())) ++at_;
  }
  out = text_.substr(start + 1, at_ - start - 1);
}

bool Lexer::read_variable(std::string& out) {
  ++at_;
  if (!take_if(starts_label, out)) {
    --at_;
    return false;
  }
  while (take_if(continues_variable, out)) continue;
  return true;
}

void Lexer::read_blank(std::string& out) {
  at_ += 2;
  if (!take_if(starts_label, out)) source_.fail(at_ - 2, "expected a blank node label after '_:'");
  read_dotted_name(out, &Lexer::read_name_character);
}

void Lexer::read_dotted_name(std::string& out, bool (Lexer::*read_character)(std::string&)) {
  while (true) {
    const size_t before_dots = at_;
    const size_t size = out.size();
    while (byte() == '.') out += text_[at_++];
    if ((this->*read_character)(out)) continue;
    at_ = before_dots;
    out.resize(size);
    return;
  }
}

bool Lexer::read_name_character(std::string& out) { return take_if(continues_name, out); }

Kind Lexer::read_word(std::string& out) {
  const size_t start = at_;
  if (take_if(starts_name, out)) read_dotted_name(out, &Lexer::read_name_character);
  if (byte() == ':') {
    out += text_[at_++];
    read_local_name(out);
    return Kind::PrefixedName;
  }
  at_ = start;
  out.clear();
  take_if(starts_name, out);
  while (take_if(continues_keyword, out)) continue;
  if (out == "a") return Kind::Keyword;
  for (char& c : out) c = rdf::is_letter(c) ? static_cast<char>(c & ~32) : c;
  return Kind::Keyword;
}

void Lexer::read_local_name(std::string& out) {
  if (continues_name(peek().value) && !starts_label(peek().value)) return;
  if (read_local_character(out)) read_dotted_name(out, &Lexer::read_local_character);
}

bool Lexer::read_local_character(std::string& out) {
  if (byte() == '\\' && is_among(byte(1), "_~.-!$&'()*+,;=/?#@%")) {
    out += byte(1);
    at_ += 2;
    return true;
  }
  if (byte() == '%' && std::isxdigit(byte(1) & 0xFF) != 0 && std::isxdigit(byte(2) & 0xFF) != 0) {
    out += text_.substr(at_, 3);
    at_ += 3;
    return true;
  }
  return take_if([](char32_t c) { return c == ':' || continues_name(c); }, out);
}

void Lexer::read_punctuation(std::string& out) {
  static constexpr std::array<std::string_view, 6> kPairs = {"||", "&&", "!=", "<=", ">=", "^^"};
  const bool is_pair = std::ranges::find(kPairs, text_.substr(at_, 2)) != kPairs.end();
  if (!is_pair && !is_among(byte(), "{}()[].,;*/+-!=<>^|?")) {
    const rdf::CodePoint found = rdf::first_code_point(text_.substr(at_));
    const std::string_view advice = rdf::advice_on_stray_character(found.value);
    source_.fail(at_, fmt::format("unexpected character '{}' (U+{:04X}){}{}", text_.substr(at_, found.width),
                                  static_cast<uint32_t>(found.value), advice.empty() ? "" : "; ", advice));
  }
  out = text_.substr(at_, is_pair ? 2 : 1);
  at_ += out.size();
}

}  // namespace weft::sparql
