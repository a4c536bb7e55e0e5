#pragma once

#include "rdf/read/document.h"

namespace weft::rdf {

/// Emits the quads of a document in Turtle, TriG, N-Triples or N-Quads.
void parse_turtle_family(Document& document, Syntax syntax);

}  // namespace weft::rdf
