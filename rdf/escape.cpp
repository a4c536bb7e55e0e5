#include "rdf/escape.h"

#include <fmt/core.h>

namespace weft::rdf {
namespace {

std::string numeric_escape(char byte) { return fmt::format("\\u{:04X}", static_cast<int>(byte)); }

std::string string_escape(char byte) {
  constexpr std::string_view kNamed = "\"\\\n\r\t\b\f";
  const size_t at = kNamed.find(byte);
  return at == std::string_view::npos ? numeric_escape(byte) : std::string{'\\', "\"\\nrtbf"[at]};
}

}  // namespace

constexpr Escaper kStringEscaper("\"\\\x7f", string_escape);
constexpr Escaper kIriEscaper(" <>\"{}|^`\\", numeric_escape);

size_t Escaper::first_escaped(std::string_view text) const {
  const auto escaped = [&](size_t at) { return static_cast<int>(escaped_[static_cast<unsigned char>(text[at])]); };
  size_t at = 0;
  while (at + 4 <= text.size() && (escaped(at) | escaped(at + 1) | escaped(at + 2) | escaped(at + 3)) == 0) at += 4;
  while (at < text.size() && escaped(at) == 0) ++at;
  return at;
}

void Escaper::append(std::string& out, std::string_view text) const {
  for (size_t at = first_escaped(text); at < text.size(); at = first_escaped(text)) {
    out.append(text.substr(0, at)).append(spell_(text[at]));
    text.remove_prefix(at + 1);
  }
  out.append(text);
}

}  // namespace weft::rdf
