#pragma once

#include "federation/sql/mapping/mapped_database.h"

/// What a mapping demands of a database beyond its tables and columns.
namespace weft::federation::sql {

/// Throws InputError for a row that the Direct Mapping cannot name: SQLite allows NULL in a primary key. Blocks.
void check_primary_keys(const MappedDatabase& database, Connection& connection);

/// Throws InputError for a join condition whose columns the database refuses to compare. Blocks.
void check_joins(const MappedDatabase& database, Connection& connection, const Dialect& dialect);

}  // namespace weft::federation::sql
