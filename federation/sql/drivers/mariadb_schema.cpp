#include "federation/sql/drivers/mariadb_schema.h"

#include <fmt/core.h>
#include <mysql.h>

#include "federation/sql/spelling.h"
#include "sparql/algebra.h"

namespace weft::federation::sql {
namespace {

constexpr unsigned kBinaryCharacterSet = 63;
/// The server sorts and groups by about this many bytes of a value.
constexpr unsigned long kSortedBytes = 1020;
/// A query that names one schema opens no tables of others.
constexpr std::string_view kVersionQuery = R"(
SELECT (SELECT sum(crc32(concat_ws(',', table_name, column_name, ordinal_position, column_type, is_nullable, collation_name)))
        FROM information_schema.columns WHERE table_schema = {0}),
       (SELECT sum(crc32(concat_ws(',', table_name, index_name, seq_in_index, column_name, non_unique)))
        FROM information_schema.statistics WHERE table_schema = {0}),
       (SELECT sum(crc32(concat_ws(',', table_name, constraint_name, column_name, referenced_table_name,
                                   referenced_column_name)))
        FROM information_schema.key_column_usage WHERE table_schema = {0}))";

std::string text(const std::string& value) { return mariadb_literal({value, "char"}); }

void make_number(Column& column, ValueType type, const MYSQL_FIELD& field) {
  const bool is_wide =
      type == ValueType::Decimal || (field.type == MYSQL_TYPE_LONGLONG && (field.flags & UNSIGNED_FLAG) != 0);
  column.type = type;
  column.parameter_type = is_wide ? "numeric" : "bigint";
  column.scale = type == ValueType::Decimal ? static_cast<int>(field.decimals) : 0;
  if (type == ValueType::Decimal) column.whole_digits = static_cast<int>(field.length) - column.scale;
  if (type == ValueType::Integer && field.type != MYSQL_TYPE_LONGLONG) column.whole_digits = 10;
  if ((field.flags & ZEROFILL_FLAG) != 0) column.read_as = "({} + 0)";
}

/// It is read, but never compared.
void make_opaque(Column& column, ValueType type) {
  column.type = type;
  column.equality = Equality::Unrelated;
  column.searchable = false;
}

void read_collations(Connection& connection, Table& table) {
  std::vector<Column*> texts;
  std::string tests;
  for (Column& column : table.columns) {
    if (column.type != ValueType::Text) continue;
    texts.push_back(&column);
    tests += fmt::format("{}collation(v.{})", tests.empty() ? "" : ", ", column.sql);
  }
  if (texts.empty()) return;
  // One row of NULLs, which have the collations of their columns.
  const auto collations =
      connection.ask(fmt::format("SELECT {} FROM (SELECT 1) one LEFT JOIN {} v ON FALSE", tests, table.sql)).at(0);
  for (size_t i = 0; i < texts.size(); ++i) {
    texts[i]->collation = collations[i];
    texts[i]->narrow_encoding = !collations[i].starts_with("utf8mb4");
  }
}

void read_keys(Connection& connection, Table& table) {
  enum Field { kNonUnique = 1, kIndexName = 2, kPlace = 3, kColumnName = 4 };
  for (const auto& row : connection.ask("SHOW INDEX FROM " + table.sql)) {
    const size_t column = table.column_named(row[kColumnName]);
    if (row[kPlace] == "1" && column < table.columns.size()) table.columns[column].indexed = true;
    if (row[kNonUnique] != "0") continue;
    if (row[kPlace] == "1") table.keys.emplace_back();
    table.keys.back().push_back(column);
    if (row[kIndexName] == "PRIMARY") table.primary_key = table.keys.back();
  }
  const auto is_unknown = [&](const Table::Key& key) { return std::ranges::count(key, table.columns.size()) != 0; };
  std::erase_if(table.keys, is_unknown);
  if (is_unknown(table.primary_key)) table.primary_key.clear();
}

/// None counts as enforced: any session may turn their checks off, and loaders commonly do.
void read_foreign_keys(Connection& connection, Table& table) {
  for (const auto& row : connection.ask(
           fmt::format("SELECT ordinal_position, column_name, referenced_table_name, referenced_column_name "
                       "FROM information_schema.key_column_usage WHERE table_schema = database() AND table_name = {} "
                       "AND referenced_table_schema = database() ORDER BY constraint_name, 1",
                       text(table.name)))) {
    add_foreign_key_column(table, row[0] == "1", row[1], row[2], row[3]);
  }
}

}  // namespace

std::string mariadb_literal(const Parameter& parameter) {
  const auto of_text = [&](const std::string& value) {
    const bool is_number = parameter.type == "numeric" || parameter.type == "float8";
    if (is_number && !value.empty() && value.find_first_not_of("0123456789.-E") == std::string::npos) return value;
    // "text" is compared byte by byte. Any other takes the collation or the type of the column beside it.
    return parameter.type == "text" ? "CAST(X'" + hex(value) + "' AS binary)" : "_utf8mb4 X'" + hex(value) + "'";
  };
  return std::visit(sparql::Overloaded{of_text, [](const Blob& blob) { return "X'" + hex(blob.bytes) + "'"; },
                                       [](int64_t number) { return std::to_string(number); },
                                       [](double number) { return fmt::format("{:.17e}", number); }},
                    std::get<RawValue>(parameter.value));
}

std::string mariadb_schema_version(Connection& connection, const std::vector<std::string>& mapped) {
  std::vector<std::string> schemas = {"database()"};
  std::string qualified;
  for (const std::string& table : mapped) qualified += table.find('.') != std::string::npos ? table : "";
  if (!qualified.empty()) {
    for (const std::string& name : connection.ask_column(
             fmt::format("SELECT schema_name FROM information_schema.schemata WHERE schema_name <> database() "
                         "AND instr(lower({}), lower(CONVERT(schema_name USING utf8mb4))) ORDER BY 1",
                         text(qualified)))) {
      schemas.push_back(text(name));
    }
  }
  std::string version;
  for (const std::string& schema : schemas) {
    const auto sums = connection.ask(fmt::format(kVersionQuery, schema)).at(0);
    for (const std::string& sum : sums) version.append(sum) += ' ';
  }
  return version;
}

// A table is listed on any privilege, such as INSERT.
std::vector<std::string> mariadb_table_names(Connection& connection) {
  return connection.ask_column(
      "SELECT table_name FROM information_schema.tables WHERE table_schema = database() "
      "AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') AND BINARY table_name NOT IN ("
      "SELECT BINARY table_name FROM information_schema.columns WHERE table_schema = database() "
      "AND NOT find_in_set('select', privileges)) ORDER BY 1");
}

Column mariadb_column(const MYSQL_FIELD& field) {
  Column column{.name = field.name, .sql = quote(field.name, '`'), .parameter_type = "char"};
  column.nullable = (field.flags & NOT_NULL_FLAG) == 0;
  switch (field.type) {
    case MYSQL_TYPE_TINY:
      if (field.length == 1) {  // BOOLEAN, which may hold other small numbers too.
        make_opaque(column, ValueType::Boolean);
        column.strict = false;
        break;
      }
      [[fallthrough]];
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_LONGLONG: make_number(column, ValueType::Integer, field); break;
    case MYSQL_TYPE_NEWDECIMAL: make_number(column, ValueType::Decimal, field); break;
    case MYSQL_TYPE_YEAR:
      make_opaque(column, ValueType::Integer);
      column.strict = false;
      column.lacks_affinity = true;
      column.read_as = "({} + 0)";
      break;
    case MYSQL_TYPE_FLOAT:  // As itself, it is sent with six digits.
      make_opaque(column, ValueType::Real);
      column.read_as = "CAST({} AS double)";
      break;
    case MYSQL_TYPE_DOUBLE:
      column.type = ValueType::Double;
      column.equality = Equality::Loose;
      column.parameter_type = "float8";
      break;
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP:
      column.type = field.type == MYSQL_TYPE_DATE ? ValueType::Date : ValueType::DateTime;
      column.well_typed = "to_days({}) IS NOT NULL";  // Its month or day may be 0.
      column.nullable = true;
      break;
    case MYSQL_TYPE_TIME: make_opaque(column, ValueType::Time); break;
    case MYSQL_TYPE_BIT:
    case MYSQL_TYPE_GEOMETRY: make_opaque(column, ValueType::Binary); break;
    default:
      const bool is_binary = field.charsetnr == kBinaryCharacterSet && field.type != MYSQL_TYPE_JSON;
      column.type = is_binary ? ValueType::Binary : ValueType::Text;
      column.equality = is_binary ? Equality::Exact : Equality::Loose;
      column.sorts_by_prefix = field.length > kSortedBytes;
      if (column.sorts_by_prefix) column.numbered_by = "sha2({}, 256)";
  }
  return column;
}

std::optional<Table> find_mariadb_table(Connection& connection, const std::vector<Identifier>& name) {
  if (name.size() > 2) return std::nullopt;
  const std::string& wanted = name.back().text;
  const auto tables =
      connection.ask(fmt::format("SELECT table_name, table_rows FROM information_schema.tables WHERE table_schema = {} "
                                 "AND lower(table_name) = lower({})",
                                 name.size() == 2 ? text(name[0].text) : "database()", text(wanted)));
  auto found = std::ranges::find(tables, wanted, [](const auto& row) { return row[0]; });
  if (found == tables.end() && !name.back().delimited) found = tables.begin();
  if (found == tables.end()) return std::nullopt;
  Table table{.name = (*found)[0],
              .sql = (name.size() == 2 ? quote(name[0].text, '`') + "." : "") + quote((*found)[0], '`')};
  if (!(*found)[1].empty()) table.rows = leading_number((*found)[1]);
  return table;
}

void complete_mariadb_table(Connection& connection, Table& table) {
  read_collations(connection, table);
  if (!table.name.empty()) {
    read_keys(connection, table);
    read_foreign_keys(connection, table);
  }
  // What a view says of its NULLs may not hold through an outer join.
  for (Column& column : table.columns) column.nullable |= table.keys.empty();
}

}  // namespace weft::federation::sql
