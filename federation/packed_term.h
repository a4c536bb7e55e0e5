#pragma once

#include <string>
#include <string_view>

#include "rdf/arena.h"

/// Any term as one text, which is quicker to write and to read than N-Triples.
namespace weft::federation {

void append_packed(std::string& out, rdf::Term term);
/// The same, but with a language tag in lower case, so that equal terms give equal texts.
void append_packed_key(std::string& out, rdf::Term term);
/// Whether `unpack` can take it.
bool is_packed(std::string_view text);
rdf::Term unpack(std::string_view packed, rdf::Arena& arena);

}  // namespace weft::federation
