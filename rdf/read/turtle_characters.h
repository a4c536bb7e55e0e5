#pragma once

#include <array>
#include <cstddef>
#include <string_view>

/// The character classes of the Turtle grammar.
namespace weft::rdf {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }
inline bool is_hex_digit(char c) { return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'f'); }
inline bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
inline bool is_continuation_byte(char c) { return (c & 0xC0) == 0x80; }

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

// These take valid UTF-8, and return the size in bytes of the character at `at`, or 0 if it is not of their class.
size_t wide_name_start_character(const char* at);
size_t wide_name_character(const char* at);
/// PN_CHARS_U.
inline size_t name_start_character(const char* at) {
  return is_ascii(*at) ? size_t{is_letter(*at) || *at == '_'} : wide_name_start_character(at);
}
/// PN_CHARS.
inline size_t name_character(const char* at) {
  return is_ascii(*at) ? size_t{is_letter(*at) || is_digit(*at) || *at == '_' || *at == '-'} : wide_name_character(at);
}

/// The first byte that is not part of a well-formed character, or `end`.
const char* find_invalid_utf8(const char* at, const char* end);

}  // namespace weft::rdf
