#pragma once

#include <charconv>
#include <string>

#include "rdf/term.h"

namespace weft::federation {

/// The label by which its source knows a blank node. It undoes `Arena::blank`.
inline std::string own_label(rdf::Term blank) {
  const std::string_view spelled = blank.text();
  std::string label;
  for (size_t i = spelled.find('_') + 1; i < spelled.size(); ++i) {
    unsigned char byte = spelled[i];
    if (byte == '_') i = std::from_chars(&spelled[i + 1], &spelled[i + 1] + 2, byte, 16).ptr - spelled.data() - 1;
    label += static_cast<char>(byte);
  }
  return label;
}

}  // namespace weft::federation
