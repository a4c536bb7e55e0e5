#include "rdf/read/turtle_scanner.h"

#include <fmt/core.h>
#include <strings.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "rdf/iri.h"
#include "rdf/read/turtle_characters.h"

namespace weft::rdf {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kLineEnds = "\n\r";

bool ends_line(const char* at) { return *at == '\n' || (*at == '\r' && at[1] != '\n'); }

const char* skip_digits(const char* at) {
  while (is_digit(*at)) ++at;
  return at;
}

const char* skip_sign(const char* at) { return *at == '+' || *at == '-' ? at + 1 : at; }

const char* skip_exponent(const char* at) {
  if (*at != 'e' && *at != 'E') return at;
  const char* digits = skip_sign(at + 1);
  return is_digit(*digits) ? skip_digits(digits) : at;
}

/// Passes name characters, and dots that are followed by more of them.
const char* skip_name(const char* at) {
  const char* end = at;
  while (true) {
    while (*at == '.') ++at;
    const size_t size = name_character(at);
    if (size == 0) return end;
    end = at += size;
  }
}

}  // namespace

bool TurtleScanner::refill() {
  if (exhausted_) return false;
  const bool first = buffer_.empty();
  buffer_[taken_] = after_end_;
  buffer_.erase(0, taken_);
  for (taken_ = 0; taken_ == 0;) {
    const size_t searched = buffer_.size();
    exhausted_ = !input_.read_more(buffer_, line_);
    if (exhausted_) buffer_ += '\n';
    // A final CR may be half of a CRLF, so it waits for the next read.
    const auto fresh = std::string_view(buffer_).substr(searched, buffer_.size() - searched - buffer_.ends_with('\r'));
    if (const size_t last = fresh.find_last_of(kLineEnds); last != std::string_view::npos) taken_ = searched + last + 1;
  }
  after_end_ = std::exchange(buffer_[taken_], '\0');
  at_ = buffer_.data() + (first && buffer_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  end_ = buffer_.data() + taken_;
  require_utf8();
  return true;
}

void TurtleScanner::require_utf8() const {
  const size_t invalid = find_invalid_utf8({at_, end_});
  if (invalid == std::string_view::npos) return;
  size_t line = line_;
  for (const char* at = at_; at != at_ + invalid; ++at) line += ends_line(at) ? 1 : 0;
  input_.fail(line, "the text is not UTF-8; save the file in that encoding");
}

void TurtleScanner::advance() { line_ += ends_line(at_++) ? 1 : 0; }

int TurtleScanner::skip_space() {
  const size_t start_line = line_;
  while (at_ != end_ || refill()) {
    if (*at_ == '#') {
      while (*at_ != '\n' && *at_ != '\r') ++at_;
    } else if (*at_ == ' ' || *at_ == '\n' || *at_ == '\t' || *at_ == '\r') {
      advance();
    } else {
      return static_cast<unsigned char>(*at_);
    }
  }
  line_ = start_line;  // What is missing at the end belongs after the last terminal.
  return kEnd;
}

void TurtleScanner::expect(char punctuation) {
  if (!accept(punctuation)) fail_expected(fmt::format("'{}'", punctuation));
}

void TurtleScanner::fail_expected(std::string_view what) {
  if (peek() == kEnd) fail(fmt::format("expected {}, but the file ends", what));
  const auto next = static_cast<uint32_t>(first_code_point({at_, end_}).value);
  if (const std::string_view advice = advice_on_stray_character(next); !advice.empty())
    fail(fmt::format("unexpected character U+{:04X}; {}", next, advice));
  constexpr ptrdiff_t kShownBytes = 40;
  const char* end = at_;
  while (static_cast<unsigned char>(*end) > ' ' && (end - at_ < kShownBytes || is_continuation_byte(*end))) ++end;
  if (end == at_) fail(fmt::format("expected {}, but found the character U+{:04X}", what, static_cast<int>(*at_)));
  fail(fmt::format("expected {}, but found '{}'", what, std::string_view(at_, end)));
}

bool TurtleScanner::accept_name(size_t size) {
  if (skip_name(at_) != at_ + size || at_[size] == ':') return false;
  at_ += size;
  return true;
}

bool TurtleScanner::accept_word(std::string_view word) {
  return peek() == word.front() && at(word) && accept_name(word.size());
}

bool TurtleScanner::accept_keyword(std::string_view word) {
  return (peek() | 32) == (word.front() | 32) && strncasecmp(at_, word.data(), word.size()) == 0 &&
         accept_name(word.size());
}

char32_t TurtleScanner::numeric_escape() {
  if (at_[1] != 'u' && at_[1] != 'U')
    fail("a backslash starts no known escape; write \\\\ for a backslash in a string");
  const char* digits = at_ + 2;
  const ptrdiff_t size = at_[1] == 'u' ? 4 : 8;
  uint32_t code = 0;
  at_ = std::from_chars(digits, digits + std::min(size, end_ - digits), code, 16).ptr;
  if (at_ != digits + size) fail(fmt::format("\\{} needs {} hexadecimal digits", digits[-1], size));
  if (code > 0x10FFFF || !utf8proc_codepoint_valid(static_cast<int32_t>(code))) {
    fail(fmt::format("U+{:04X} is not a Unicode character; write one beyond U+FFFF as \\U and 8 digits", code));
  }
  return code;
}

std::string_view TurtleScanner::iri() {
  const char* start = ++at_;
  decoded_.clear();
  while (true) {
    while (is_iri_byte(*at_)) ++at_;
    if (*at_ == '>') break;
    char32_t code = static_cast<unsigned char>(*at_);
    if (code == '\n' || code == '\r') fail("an IRI lacks its closing '>'");
    const bool escaped = code == '\\';
    if (escaped) {
      decoded_.append(start, at_);
      code = numeric_escape();
      append_utf8(decoded_, code);
      start = at_;
    }
    if (!escaped || is_never_in_iri(code)) fail(advice_on_iri_character(static_cast<char>(code)));
  }
  const std::string_view rest(start, at_++);
  return decoded_.empty() ? rest : decoded_.append(rest);
}

void TurtleScanner::append_string_escape() {
  constexpr std::string_view kNames = "tbnrf\"'\\";
  const size_t named = kNames.find(at_[1]);
  if (named == std::string_view::npos) return append_utf8(decoded_, numeric_escape());
  decoded_ += "\t\b\n\r\f\"'\\"[named];
  at_ += 2;
}

std::string_view TurtleScanner::string() {
  const char quote = *at_;
  decoded_.clear();
  if (at_[1] == quote && at_[2] == quote) return long_string();
  const char* start = ++at_;
  while (true) {
    while (*at_ != quote && *at_ != '\\' && *at_ != '\n' && *at_ != '\r') ++at_;
    if (*at_ == quote) break;
    if (*at_ != '\\') fail("a string lacks its closing quote; write a line break in one as \\n");
    decoded_.append(start, at_);
    append_string_escape();
    start = at_;
  }
  const std::string_view rest(start, at_++);
  return decoded_.empty() ? rest : decoded_.append(rest);
}

std::string_view TurtleScanner::long_string() {
  const char quote = *at_;
  const size_t first_line = line_;
  at_ += 3;
  while (at_ != end_ || refill()) {
    if (at_[0] == quote && at_[1] == quote && at_[2] == quote) {
      at_ += 3;
      return decoded_;
    }
    if (*at_ == '\\') {
      append_string_escape();
    } else {
      decoded_ += *at_;
      advance();
    }
  }
  input_.fail(first_line, "a long string lacks its three closing quotes");
}

std::string_view TurtleScanner::prefix() {
  const char* start = at_;
  const char* end = name_start_character(at_) != 0 && *at_ != '_' ? skip_name(at_) : at_;
  if (*end != ':') fail_expected("an IRI, a prefixed name or another term");
  return {start, at_ = end};
}

std::string_view TurtleScanner::local_name() {
  constexpr std::string_view kEscapable = "_~.-!$&'()*+,;=/?#@%";
  decoded_.clear();
  const char* start = ++at_;
  const char* copied = start;
  for (const char* next = at_;; at_ = next) {
    while (next != start && *next == '.') ++next;
    if (*next == '\\') {
      if (kEscapable.find(next[1]) == std::string_view::npos) fail("a prefixed name holds an unknown escape");
      decoded_.append(copied, next);
      copied = next + 1;
      next += 2;
    } else if (*next == '%') {
      if (!is_hex_digit(next[1]) || !is_hex_digit(next[2])) fail("'%' in a prefixed name needs 2 hexadecimal digits");
      next += 3;
    } else if (*next == ':' || is_digit(*next)) {
      ++next;
    } else if (const size_t size = next == start ? name_start_character(next) : name_character(next)) {
      next += size;
    } else {
      const std::string_view rest(copied, at_);
      return copied == start ? rest : decoded_.append(rest);
    }
  }
}

std::string_view TurtleScanner::blank_label() {
  if (at_[1] != ':' || (!is_digit(at_[2]) && name_start_character(at_ + 2) == 0)) fail_expected("a blank node label");
  const char* start = at_ + 2;
  return {start, at_ = skip_name(start)};
}

std::string_view TurtleScanner::at_word() {
  if (!is_letter(at_[1])) fail_expected("letters after '@'");
  const char* start = ++at_;
  while (is_letter(*at_)) ++at_;
  while (*at_ == '-' && (is_alphanumeric(at_[1]))) {
    for (++at_; is_letter(*at_) || is_digit(*at_);) ++at_;
  }
  return {start, at_};
}

bool TurtleScanner::at_number() const {
  const char* first = skip_sign(at_);
  return is_digit(*first) || (*first == '.' && is_digit(first[1]));
}

TurtleScanner::Number TurtleScanner::number() {
  const char* start = at_;
  const char* end = skip_digits(skip_sign(start));
  const bool point = *end == '.' && (is_digit(end[1]) || skip_exponent(end + 1) != end + 1);
  if (point) end = skip_digits(end + 1);
  at_ = skip_exponent(end);
  return {{start, at_}, at_ != end ? TermType::Double : point ? TermType::Decimal : TermType::Integer};
}

}  // namespace weft::rdf
