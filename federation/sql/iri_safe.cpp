#include "federation/sql/iri_safe.h"

#include <charconv>

#include "federation/sql/spelling.h"
#include "rdf/unicode.h"

namespace weft::federation::sql {
namespace {

bool is_unreserved(char c) { return rdf::is_alphanumeric(c) || c == '-' || c == '.' || c == '_' || c == '~'; }

/// RFC 3987.
bool is_ucschar(char32_t code) {
  if (code >= 0x10000) return (code & 0xFFFF) <= 0xFFFD && (code < 0xE0000 || (code >= 0xE1000 && code < 0xF0000));
  return (code >= 0xA0 && code <= 0xD7FF) || (code >= 0xF900 && code <= 0xFDCF) || (code >= 0xFDF0 && code <= 0xFFEF);
}

/// The size of the first character if it needs no encoding, or else 0.
size_t safe_character(std::string_view text) {
  if (is_unreserved(text.front())) return 1;
  const rdf::CodePoint first = rdf::first_code_point(text);
  return is_ucschar(first.value) ? first.width : 0;
}

}  // namespace

bool is_iri_safe_byte(char byte) { return is_unreserved(byte) || byte == '%' || (byte & 0x80) != 0; }

void append_iri_safe(std::string& out, std::string_view text) {
  size_t copied = 0;
  for (size_t at = 0; at < text.size();) {
    if (const size_t size = safe_character(text.substr(at))) {
      at += size;
    } else {
      append_hex(out.append(text.substr(copied, at - copied)) += '%', text.substr(at, 1));
      copied = ++at;
    }
  }
  out += text.substr(copied);
}

std::string unescape(std::string_view text, char marker) {
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (text[at] == marker && at + 2 < text.size()) {
      std::from_chars(&text[at + 1], &text[at + 1] + 2, byte, 16);
      at += 2;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace weft::federation::sql
