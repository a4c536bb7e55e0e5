#pragma once

#include "federation/sql/drivers/driver.h"

/// What PostgreSQL's catalogs say. Each function is the body of the like-named method of Connection.
namespace weft::federation::sql {

std::string postgresql_schema_version(Connection& connection);
std::vector<std::string> postgresql_table_names(Connection& connection);
std::optional<Table> describe_postgresql_table(Connection& connection, const std::vector<Identifier>& name);
/// `columns` are the query's, from `postgresql_column`.
Table describe_postgresql_query(Connection& connection, const std::string& query, std::vector<Column> columns);

Column postgresql_column(const std::string& name, unsigned type_oid, int type_modifier);

}  // namespace weft::federation::sql
