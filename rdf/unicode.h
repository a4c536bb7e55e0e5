#pragma once

#include <array>
#include <string>
#include <string_view>

/// UTF-8, and the classes of characters that Turtle, SPARQL and XML share.
namespace weft::rdf {

struct CodePoint {
  char32_t value = 0;
  /// In bytes. Zero at the end of the text, and where it is not UTF-8.
  size_t width = 0;
};

CodePoint first_code_point(std::string_view text);
void append_utf8(std::string& out, char32_t code_point);
/// The offset of the first byte that is not valid UTF-8, or npos.
size_t find_invalid_utf8(std::string_view text);
inline bool is_utf8(std::string_view text) { return find_invalid_utf8(text) == std::string_view::npos; }

inline bool is_continuation_byte(char byte) { return (byte & 0xC0) == 0x80; }
size_t count_code_points(std::string_view text);
/// `text` without its first `count` code points.
std::string_view skip_code_points(std::string_view text, size_t count);

// These take a byte as well as a code point, and know only ASCII.
inline bool is_ascii(char32_t c) { return c < 0x80; }
inline bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char32_t c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }
inline bool is_alphanumeric(char32_t c) { return is_letter(c) || is_digit(c); }
inline bool is_hex_digit(char32_t c) { return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'f'); }
bool equal_ignoring_ascii_case(std::string_view a, std::string_view b);

/// Whether the byte may stand unescaped between '<' and '>'.
inline bool is_iri_byte(char c) {
  static constexpr std::array<bool, 256> kAllowed = [] {
    std::array<bool, 256> allowed{};
    for (size_t byte = ' ' + 1; byte < allowed.size(); ++byte) allowed[byte] = true;
    for (const char byte : std::string_view("<>\"{}|^`\\")) allowed[byte] = false;
    return allowed;
  }();
  return kAllowed[static_cast<unsigned char>(c)];
}

struct CharacterRange {
  char32_t first, last;
};
/// Beyond ASCII: what may begin a name, and what may only go on with one.
// clang-format off
inline constexpr std::array<CharacterRange, 12> kWideNameStarts = {{
    {0xC0, 0xD6}, {0xD8, 0xF6}, {0xF8, 0x2FF}, {0x370, 0x37D}, {0x37F, 0x1FFF}, {0x200C, 0x200D}, {0x2070, 0x218F},
    {0x2C00, 0x2FEF}, {0x3001, 0xD7FF}, {0xF900, 0xFDCF}, {0xFDF0, 0xFFFD}, {0x10000, 0xEFFFF}}};
// clang-format on
inline constexpr std::array<CharacterRange, 3> kWideNameParts = {{{0xB7, 0xB7}, {0x300, 0x36F}, {0x203F, 0x2040}}};
bool is_wide_name_start(char32_t c);
bool is_wide_name_character(char32_t c);

/// Whether `tag` fits the grammar's LANGTAG, without the @.
bool is_language_tag(std::string_view tag);

/// What to tell a user of a character that editors and web pages slip into a text. Empty for any other.
std::string_view advice_on_stray_character(char32_t c);

}  // namespace weft::rdf
