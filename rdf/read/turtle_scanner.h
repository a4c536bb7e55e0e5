#pragma once

#include <string>
#include <string_view>

#include "rdf/read/text_input.h"
#include "rdf/term.h"

namespace weft::rdf {

/// Reads the terminals of Turtle, which TriG, N-Triples and N-Quads share. It holds whole lines of valid UTF-8, so
/// only white space and long strings can reach the end of its buffer. A view that it returns lasts until the next call.
class TurtleScanner {
 public:
  static constexpr int kEnd = -1;

  struct Number {
    std::string_view text;
    TermType type;
  };

  explicit TurtleScanner(TextInput& input) : input_(input) {}

  /// Skips white space and comments, and returns the byte after them, or kEnd.
  int peek() { return *at_ > '#' ? *at_ : skip_space(); }
  /// Skips `punctuation` if it comes next.
  bool accept(char punctuation) {
    if (peek() != punctuation) return false;
    ++at_;
    return true;
  }
  bool accept(std::string_view text) {
    if (peek() != text.front() || !at(text)) return false;
    at_ += text.size();
    return true;
  }
  void expect(char punctuation);
  /// Whether the very next bytes are these.
  bool at(std::string_view text) const { return std::string_view(at_, end_).starts_with(text); }
  bool at_number() const;
  /// Skips `word` if it comes next, and is not just the start of a longer name.
  bool accept_word(std::string_view word);
  /// The same, in any case.
  bool accept_keyword(std::string_view word);

  // Each of these starts at its terminal's first byte, and returns it without delimiters and escapes.
  std::string_view iri();
  std::string_view string();
  /// May be empty. Leaves the colon.
  std::string_view prefix();
  /// Starts at the colon.
  std::string_view local_name();
  std::string_view blank_label();
  /// A language tag, or the name of a directive.
  std::string_view at_word();
  Number number();

  size_t line() const { return line_; }
  [[noreturn]] void fail(std::string_view cause) const { input_.fail(line_, cause); }
  [[noreturn]] void fail_expected(std::string_view what);

 private:
  int skip_space();
  bool refill();
  void require_utf8() const;
  /// Passes one byte, counting it if it ends a line.
  void advance();
  std::string_view long_string();
  char32_t numeric_escape();
  void append_string_escape();
  bool accept_name(size_t size);

  TextInput& input_;
  std::string buffer_;
  const char* at_ = "";
  const char* end_ = at_;  // Just past the last whole line in the buffer.
  size_t taken_ = 0;       // The same, as an offset.
  char after_end_ = 0;     // The byte at `end_`, where a NUL stands in for it.
  bool exhausted_ = false;
  size_t line_ = 1;
  std::string decoded_;
};

}  // namespace weft::rdf
