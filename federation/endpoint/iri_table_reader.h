#pragma once

#include "rdf/results/reader.h"

namespace weft::federation {

/// Reads Virtuoso's TSV, in which every field is in double quotes and has no type, as a table of IRIs.
std::unique_ptr<rdf::ResultReader> make_iri_table_reader(std::vector<rdf::Variable> variables, std::string blank_scope);

}  // namespace weft::federation
