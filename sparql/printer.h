#pragma once

#include <string>

#include "sparql/algebra.h"

namespace weft::sparql {

/// SPARQL with full IRIs. A query from the parser parses back to the same algebra; any other algebra parses back to
/// one with the same solutions. Throws Error for what SPARQL cannot spell: a blank node or a malformed IRI as constant.
std::string to_sparql(const Query& query);
/// A group graph pattern, braces included.
std::string to_sparql(const PatternPtr& pattern);
std::string to_sparql(const ExprPtr& expr);
std::string to_sparql(const TriplePattern& triple);
std::string to_sparql(const Path& path);

/// Whether the printer can write `term` as a constant.
bool is_printable(rdf::Term term);

}  // namespace weft::sparql
