#pragma once

#include <optional>
#include <string_view>

#include "rdf/vocabulary.h"

namespace weft::rdf::xsd {

/// "int" for xsd:int. Empty for an IRI outside XSD.
inline std::string_view local_name(std::string_view datatype) {
  return datatype.starts_with(kXsd) ? datatype.substr(kXsd.size()) : std::string_view();
}

inline std::optional<bool> parse_boolean(std::string_view text) {
  if (text == "true" || text == "1") return true;
  if (text == "false" || text == "0") return false;
  return std::nullopt;
}

}  // namespace weft::rdf::xsd
