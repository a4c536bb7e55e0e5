#include "rdf/terminal.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>

#include "rdf/escape.h"
#include "rdf/unicode.h"

namespace weft::rdf {
namespace {

bool is_printable_ascii(char c) { return c >= ' ' && c <= '~'; }

bool steers_terminal(char32_t c) {
  const bool changes_direction = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
  return changes_direction || utf8proc_category(static_cast<utf8proc_int32_t>(c)) == UTF8PROC_CATEGORY_CC;
}

}  // namespace

std::string for_terminal(std::string_view text) {
  if (std::ranges::all_of(text, is_printable_ascii)) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const CodePoint next = first_code_point(text);
    if (next.width == 0) {
      out += fmt::format("\\x{:02X}", static_cast<unsigned char>(text.front()));
    } else if (next.value < ' ') {
      kStringEscaper.append(out, text.substr(0, 1));
    } else if (steers_terminal(next.value)) {
      out += fmt::format("\\u{:04X}", static_cast<uint32_t>(next.value));
    } else {
      out += text.substr(0, next.width);
    }
    text.remove_prefix(std::max<size_t>(next.width, 1));
  }
  return out;
}

size_t terminal_width(std::string_view text) {
  if (std::ranges::all_of(text, is_printable_ascii)) return text.size();
  size_t width = 0;
  while (!text.empty()) {
    const CodePoint next = first_code_point(text);
    width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(next.value));
    text.remove_prefix(std::max<size_t>(next.width, 1));
  }
  return width;
}

}  // namespace weft::rdf
