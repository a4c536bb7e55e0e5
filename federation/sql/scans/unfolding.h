#pragma once

#include "federation/sql/mapping/mapped_database.h"
#include "federation/sql/scans/branch.h"
#include "sparql/algebra.h"

namespace weft::federation::sql {

/// The branches whose solutions, without repeats, are those of the patterns. Choices that the mapping rules out have
/// none. Nothing if there would be too many, which never happens to a single pattern.
std::optional<std::vector<Branch>> unfold(const MappedDatabase& database,
                                          std::span<const sparql::TriplePattern> patterns);

/// Whether the database can do all of the branch's joins. If not, it would have to send the product of their tables.
bool joins_in_database(const Branch& branch);

}  // namespace weft::federation::sql
