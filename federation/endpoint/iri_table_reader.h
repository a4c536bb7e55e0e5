#pragma once

#include <array>

#include "federation/endpoint/select.h"
#include "rdf/results/reader.h"

namespace weft::federation {

/// Reads Virtuoso's TSV, in which every field is in double quotes and has no type, as a table of IRIs.
std::unique_ptr<rdf::ResultReader> make_iri_table_reader(std::vector<rdf::Variable> variables, std::string blank_scope);

/// Two queries whose union is `select`, all of whose variables are certain: one for the rows that hold nothing but
/// IRIs, which that format can carry, and one for the rest.
std::array<Select, 2> split_off_iri_rows(const Select& select);

}  // namespace weft::federation
