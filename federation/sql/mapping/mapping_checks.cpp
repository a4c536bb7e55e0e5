#include "federation/sql/mapping/mapping_checks.h"

#include <fmt/core.h>

#include <set>

#include "federation/sql/select.h"

namespace weft::federation::sql {

void check_primary_keys(const MappedDatabase& database, Connection& connection) {
  if (database.direct_mapping.empty() || !connection.has_unchecked_keys()) return;
  for (const Table& table : database.tables) {
    for (const size_t index : table.primary_key) {
      const Column& column = table.columns[index];
      if (!column.nullable) continue;
      if (connection.ask(fmt::format("SELECT 1 FROM {} WHERE {} IS NULL LIMIT 1", table.sql, column.sql)).empty())
        continue;
      throw InputError(
          fmt::format("the Direct Mapping: a row of {} has NULL in {}, which is in its primary key; "
                      "give the row a key, or the source a 'mapping'",
                      table.sql, column.sql));
    }
  }
}

void check_joins(const MappedDatabase& database, Connection& connection, const Dialect& dialect) {
  std::set<ColumnPair> checked;
  for (const Rule& rule : database.rules) {
    for (const ColumnPair& join : rule.joins) {
      if (!checked.insert(join).second) continue;
      const auto fail = [&](std::string_view cause) {
        throw InputError(fmt::format("{}: the database cannot join {} with {}: it {}; convert one in an rr:sqlQuery",
                                     rule.subject->origin, join.first->sql, join.second->sql, cause));
      };
      if (dialect.checks_collations_late && collations_conflict(*join.first.column, *join.second.column)) {
        fail("has two collations to choose from");
      }
      const Select nothing{
          .tables = rule.tables,
          .conditions = {ColumnsEqual{join.first, join.second, ColumnsEqual::As::Stored}, Sql("0 = 1")}};
      try {
        connection.ask(to_sql(nothing, dialect).display());
      } catch (const DatabaseError& error) {
        if (error.cause() != DatabaseError::Cause::Statement) throw;
        fail(error.what());
      }
    }
  }
}

}  // namespace weft::federation::sql
