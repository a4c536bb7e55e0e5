#pragma once

#include <string>
#include <string_view>

/// How a value stands in an IRI (R2RML, section 7.3).
namespace weft::federation::sql {

/// Whether the byte can occur in an IRI-safe value.
bool is_iri_safe_byte(char byte);
void append_iri_safe(std::string& out, std::string_view text);
/// Replaces each `marker` and the two hexadecimal digits after it by their byte.
std::string unescape(std::string_view text, char marker);

}  // namespace weft::federation::sql
