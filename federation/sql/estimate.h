#pragma once

#include "federation/source.h"
#include "federation/sql/mapping/mapped_database.h"

namespace weft::federation::sql {

/// From the statistics that were read with the schema. No rows only if no rule can match.
Estimate estimate(const MappedDatabase& database, const sparql::TriplePattern& pattern, bool with_values);

}  // namespace weft::federation::sql
