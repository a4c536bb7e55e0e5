#pragma once

#include <string>

#include "sparql/algebra.h"

/// Constants and paths as SPARQL text. Each function throws Error for what SPARQL cannot spell.
namespace weft::sparql {

void append_constant(std::string& out, rdf::Term term);
void append_iri(std::string& out, rdf::Term term);
void append_path(std::string& out, const Path& path);

}  // namespace weft::sparql
