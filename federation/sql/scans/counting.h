#pragma once

#include "federation/sql/mapping/mapped_database.h"

namespace weft::federation::sql {

/// Whether the pattern only counts the solutions of a Bgp, and that takes fewer passes over the tables if the Bgp is
/// asked for with `Request::counts` than as one statement, which reads a table once for each of its branches.
bool is_counted_by_fewer_scans(const sparql::Pattern& pattern, const MappedDatabase& database, const Dialect& dialect);

}  // namespace weft::federation::sql
