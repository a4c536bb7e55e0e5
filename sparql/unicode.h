#pragma once

#include <string>
#include <string_view>

namespace weft::sparql {

struct CodePoint {
  char32_t value = 0;
  /// In bytes. Zero at the end of the text, and where it is not UTF-8.
  size_t width = 0;
};

CodePoint first_code_point(std::string_view text);
void append_utf8(std::string& out, char32_t code_point);
/// The offset of the first byte that is not valid UTF-8, or npos.
size_t find_invalid_utf8(std::string_view text);

inline bool is_continuation_byte(char byte) { return (byte & 0xC0) == 0x80; }
size_t count_code_points(std::string_view text);
/// `text` without its first `count` code points.
std::string_view skip_code_points(std::string_view text, size_t count);

inline bool is_ascii_digit(char32_t c) { return c >= '0' && c <= '9'; }
inline bool is_ascii_letter(char32_t c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }
bool equal_ignoring_ascii_case(std::string_view a, std::string_view b);

/// Whether `tag` fits the grammar's LANGTAG, without the @.
bool is_language_tag(std::string_view tag);

}  // namespace weft::sparql
