#include "rdf/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace weft::rdf {
namespace {

bool starts_with_eight_ascii(std::string_view text) {
  uint64_t bytes = 0;
  if (text.size() < sizeof bytes) return false;
  std::memcpy(&bytes, text.data(), sizeof bytes);
  return (bytes & 0x8080808080808080) == 0;
}

bool is_within(char32_t c, std::span<const CharacterRange> ranges) {
  return std::ranges::any_of(ranges, [c](CharacterRange range) { return c >= range.first && c <= range.last; });
}

}  // namespace

CodePoint first_code_point(std::string_view text) {
  if (text.empty()) return {};
  if (static_cast<unsigned char>(text[0]) < 0x80) return {static_cast<char32_t>(text[0]), 1};
  utf8proc_int32_t value = 0;
  const auto width = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &value);
  return width < 0 ? CodePoint() : CodePoint{static_cast<char32_t>(value), static_cast<size_t>(width)};
}

void append_utf8(std::string& out, char32_t code_point) {
  if (code_point < 0x80) return out.push_back(static_cast<char>(code_point));
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto width = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
  out.append(reinterpret_cast<const char*>(bytes.data()), width);
}

size_t find_invalid_utf8(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    const size_t width = starts_with_eight_ascii(text.substr(at)) ? 8 : first_code_point(text.substr(at)).width;
    if (width == 0) return at;
    at += width;
  }
  return std::string_view::npos;
}

size_t count_code_points(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation_byte);
}

std::string_view skip_code_points(std::string_view text, size_t count) {
  size_t at = 0;
  for (; at < text.size(); ++at) {
    if (!is_continuation_byte(text[at]) && count-- == 0) break;
  }
  return text.substr(at);
}

bool equal_ignoring_ascii_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return x == y || (is_letter(x) && (x ^ y) == 32); });
}

bool is_wide_name_start(char32_t c) { return is_within(c, kWideNameStarts); }
bool is_wide_name_character(char32_t c) { return is_wide_name_start(c) || is_within(c, kWideNameParts); }

std::string_view advice_on_stray_character(char32_t c) {
  if (c == 0xA0) return "replace this no-break space with a plain one";
  if (c >= 0x2018 && c <= 0x201F) return "replace this typographic quote with a straight one";
  if (c == 0xFEFF) return "delete this byte order mark, which may only begin a file";
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(c));
  if (category == UTF8PROC_CATEGORY_CF) return "delete this invisible character";
  return category == UTF8PROC_CATEGORY_ZS && c != ' ' ? "replace this special space with a plain one" : "";
}

bool is_language_tag(std::string_view tag) {
  if (tag.empty() || tag.starts_with('-') || tag.ends_with('-') || tag.find("--") != std::string_view::npos) {
    return false;
  }
  return std::ranges::all_of(tag.substr(0, tag.find('-')), is_letter) &&
         std::ranges::all_of(tag, [](char c) { return is_alphanumeric(c) || c == '-'; });
}

}  // namespace weft::rdf
