#pragma once

#include "federation/sql/database_error.h"
#include "federation/sql/row_block.h"

struct sqlite3_value;

namespace weft::federation::sql {

/// Adds a cell. Throws DatabaseError for a value that the column's type has no spelling for.
void add_sqlite_value(RowBlock& block, sqlite3_value* value, const Column& column);

}  // namespace weft::federation::sql
