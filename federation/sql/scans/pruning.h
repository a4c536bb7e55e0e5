#pragma once

#include "federation/sql/mapping/mapped_database.h"
#include "sparql/algebra.h"

namespace weft::federation::sql {

/// The same solutions, without the operands of unions that the mapping rules out. What is left of a rewriting for a
/// vocabulary or an ontology is often one Bgp again, whose keys then remove joins.
sparql::PatternPtr pruned(const sparql::PatternPtr& pattern, const MappedDatabase& database);

}  // namespace weft::federation::sql
