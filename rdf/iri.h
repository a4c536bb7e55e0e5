#pragma once

#include <string>
#include <string_view>

namespace weft::rdf {

/// Whether `iri` begins with a scheme and a colon.
bool is_absolute_iri(std::string_view iri);

/// Whether `iri` is free of the characters that no IRI may hold: controls, the space and <>"{}|^`\.
bool has_only_iri_characters(std::string_view iri);

/// RFC 3986, section 5.2. An absolute reference is never normalised, and with no base a relative one stays as written.
std::string resolve_iri(std::string_view base, std::string_view reference);

}  // namespace weft::rdf
