#pragma once

#include "federation/sql/drivers/driver.h"

struct st_mysql_field;

/// What MariaDB and MySQL tell of their tables.
namespace weft::federation::sql {

std::string mariadb_schema_version(Connection& connection, const std::vector<std::string>& mapped);
std::vector<std::string> mariadb_table_names(Connection& connection);

/// As a result describes it. The collation of a text is still unknown.
Column mariadb_column(const st_mysql_field& field);
/// With no columns yet. Nothing if there is no such table or view.
std::optional<Table> find_mariadb_table(Connection& connection, const std::vector<Identifier>& name);
/// Adds the collations, and for a table that `find_mariadb_table` gave, the keys.
void complete_mariadb_table(Connection& connection, Table& table);

/// Hexadecimal, so that no mode or character set of the session can change how it is read.
std::string mariadb_literal(const Parameter& parameter);

}  // namespace weft::federation::sql
