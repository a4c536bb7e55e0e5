#pragma once

#include "rdf/read/document.h"

namespace weft::rdf {

/// Emits the triples of a document in RDF/XML. It opens no other file and no connection.
void parse_rdf_xml(Document& document);

}  // namespace weft::rdf
