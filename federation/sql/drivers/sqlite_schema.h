#pragma once

#include "federation/sql/drivers/driver.h"

struct sqlite3;
struct sqlite3_stmt;

namespace weft::federation::sql {

/// The result columns of a prepared query, as far as they can be known without a table behind them.
std::vector<Column> sqlite_columns(sqlite3_stmt* query);
/// Adds collations, keys and a size to a table that has its name and columns. `database` is the connection's.
void complete_sqlite_table(Connection& connection, sqlite3* database, Table& table);
/// The same for a view or a query, which has no keys.
void complete_sqlite_view(Connection& connection, Table& view);
/// The name, quoted if it has to be.
std::string sqlite_name(const std::string& name);

}  // namespace weft::federation::sql
