#pragma once

#include <string>
#include <string_view>

namespace weft::rdf {

/// Whether `iri` begins with a scheme and a colon.
bool is_absolute_iri(std::string_view iri);

/// Whether `iri` is free of the characters that no IRI may hold: controls, the space and <>"{}|^`\.
bool has_only_iri_characters(std::string_view iri);

/// Whether it is absolute and UTF-8, and has only such characters.
bool is_valid_iri(std::string_view iri);

/// Those that not even a file may have in an IRI. Real data has the other forbidden ones, which Turtle can escape.
inline bool is_never_in_iri(char32_t c) { return c <= ' ' || c == '<' || c == '>'; }

/// What to tell a user who has written a forbidden character in an IRI.
std::string advice_on_iri_character(char c);

/// RFC 3986, section 5.2. An absolute reference is never normalised, and with no base a relative one stays as written.
std::string resolve_iri(std::string_view base, std::string_view reference);

}  // namespace weft::rdf
