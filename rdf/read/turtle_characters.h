#pragma once

#include "rdf/unicode.h"

/// The characters of Turtle's names. Both functions take valid UTF-8, and return the size in bytes of the character at
/// `at`, or 0 if it is not of their class.
namespace weft::rdf {

/// PN_CHARS_U.
inline size_t name_start_character(const char* at) {
  if (is_ascii(*at)) return size_t{is_letter(*at) || *at == '_'};
  const CodePoint wide = first_code_point({at, 4});
  return is_wide_name_start(wide.value) ? wide.width : 0;
}

/// PN_CHARS.
inline size_t name_character(const char* at) {
  if (is_ascii(*at)) return size_t{is_alphanumeric(*at) || *at == '_' || *at == '-'};
  const CodePoint wide = first_code_point({at, 4});
  return is_wide_name_character(wide.value) ? wide.width : 0;
}

}  // namespace weft::rdf
