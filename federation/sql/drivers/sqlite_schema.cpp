#include "federation/sql/drivers/sqlite_schema.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "federation/sql/spelling.h"

namespace weft::federation::sql {
namespace {

struct DeclaredType {
  std::string_view part;
  ValueType type;
  Equality equality;
};

/// The first whose part occurs in a declared type applies. The order is that of SQLite's own rules of affinity.
constexpr DeclaredType kDeclaredTypes[] = {
    {"int", ValueType::Integer, Equality::Exact},
    {"char", ValueType::Text, Equality::Exact},
    {"clob", ValueType::Text, Equality::Exact},
    {"text", ValueType::Text, Equality::Exact},
    {"blob", ValueType::Binary, Equality::Exact},
    {"real", ValueType::Double, Equality::Loose},
    {"floa", ValueType::Double, Equality::Loose},
    {"doub", ValueType::Double, Equality::Loose},
    {"binary", ValueType::Binary, Equality::Exact},
    {"bool", ValueType::Boolean, Equality::Unrelated},
    {"datetime", ValueType::DateTime, Equality::Unrelated},
    {"timestamp", ValueType::DateTime, Equality::Unrelated},
    {"date", ValueType::Date, Equality::Exact},
    {"time", ValueType::Time, Equality::Unrelated},
    {"dec", ValueType::Decimal, Equality::Exact},
    {"num", ValueType::Decimal, Equality::Exact},
    {"", ValueType::Any, Equality::Unrelated},
};

constexpr double kCountedRows = 10'000;

const DeclaredType& declared_type(const char* declaration) {
  const std::string lowered = lower_case(declaration != nullptr ? declaration : "");
  return *std::ranges::find_if(
      kDeclaredTypes, [&](const DeclaredType& known) { return lowered.find(known.part) != std::string::npos; });
}

void read_column_constraints(sqlite3* database, Table& table) {
  for (Column& column : table.columns) {
    const char* declaration = nullptr;
    const char* collation = nullptr;
    int not_null = 0;
    if (sqlite3_table_column_metadata(database, "main", table.name.c_str(), column.name.c_str(), &declaration,
                                      &collation, &not_null, nullptr, nullptr) != SQLITE_OK) {
      continue;
    }
    column.nullable = not_null == 0;
    if (sqlite3_stricmp(collation, "BINARY") == 0) column.equality = declared_type(declaration).equality;
    // An application's own, such as Android's LOCALIZED, with which SQLite can compare nothing here.
    if (std::ranges::count(std::array{"binary", "nocase", "rtrim"}, lower_case(collation)) == 0) {
      column.read_as = kSqlite.exact_text;
      column.collation = kExactCollation;
    }
  }
}

void read_keys(Connection& connection, Table& table) {
  for (const auto& row :
       connection.ask("SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk", {table.name})) {
    table.primary_key.push_back(table.column_named(row[0]));
  }
  bool primary_key_has_index = false;
  for (const auto& index : connection.ask(
           R"(SELECT name, origin FROM pragma_index_list(?) WHERE "unique" AND NOT partial)", {table.name})) {
    primary_key_has_index |= index[1] == "pk";
    Table::Key key;
    for (const auto& row : connection.ask("SELECT name FROM pragma_index_info(?)", {index[0]}))
      key.push_back(table.column_named(row[0]));
    const bool has_expression = std::ranges::count(key, table.columns.size()) != 0;
    if (!has_expression) table.keys.push_back(key);
  }
  if (table.primary_key.size() == 1 && !primary_key_has_index) {  // It is the rowid.
    Column& column = table.columns[table.primary_key[0]];
    column.strict = true;
    column.nullable = false;
    column.indexed = true;
    table.keys.push_back(table.primary_key);
  }
}

void read_indexes(Connection& connection, Table& table) {
  for (const auto& row : connection.ask(
           "SELECT c.name FROM pragma_index_list(?) i, pragma_index_info(i.name) c WHERE c.seqno = 0 AND NOT i.partial",
           {table.name})) {
    if (const size_t first = table.column_named(row[0]); first < table.columns.size())
      table.columns[first].indexed = true;
  }
}

void read_foreign_keys(Connection& connection, Table& table) {
  for (const auto& row : connection.ask(
           R"(SELECT seq, "from", "table", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq)", {table.name})) {
    add_foreign_key_column(table, row[0] == "0", row[1], row[2], row[3]);
  }
}

void add_rowid(Table& table) {
  for (const char* name : {"rowid", "_rowid_", "oid"}) {
    if (std::ranges::any_of(table.columns, [&](const Column& column) { return lower_case(column.name) == name; }))
      continue;
    table.keys.push_back({table.columns.size()});
    table.columns.push_back({.name = name, .sql = name, .type = ValueType::Integer, .nullable = false, .hidden = true});
    return;
  }
}

/// Counts a small table. A large one has about as many rows as its rowids span, and no more than fit in the file.
double estimate_rows(Connection& connection, const Table& table) {
  const auto number = [&](const std::string& query) { return leading_number(connection.ask(query).at(0).at(0)); };
  const double counted =
      number(fmt::format("SELECT count(*) FROM (SELECT 1 FROM {} LIMIT {})", table.sql, kCountedRows));
  if (counted < kCountedRows) return counted;
  const double most = number("SELECT page_count * page_size / 32 FROM pragma_page_count, pragma_page_size");
  if (!table.columns.back().hidden) return std::max(counted, most);
  const double span = number(fmt::format("SELECT coalesce((SELECT max({0}) FROM {1}) - (SELECT min({0}) FROM {1}), 0)",
                                         table.columns.back().sql, table.sql));
  return std::max(counted, std::min(span + 1, most));
}

}  // namespace

std::vector<Column> sqlite_columns(sqlite3_stmt* query) {
  std::vector<Column> columns;
  for (int i = 0; i < sqlite3_column_count(query); ++i) {
    const std::string name = sqlite3_column_name(query, i);
    const DeclaredType& declared = declared_type(sqlite3_column_decltype(query, i));
    // Until its collation is known, it may be blind to case.
    columns.push_back({.name = name,
                       .sql = sqlite_name(name),
                       .type = declared.type,
                       .equality = std::min(declared.equality, Equality::Loose),
                       .strict = false,
                       .lacks_affinity = declared.type == ValueType::Any});
    if (declared.type == ValueType::Integer)
      columns.back().well_typed = "(typeof({0}) = 'integer' OR {0} = round({0}))";
  }
  return columns;
}

void complete_sqlite_view(Connection& connection, Table& view) {
  // A UNION declares the types of one of its parts, and passes on the values of the others as they are.
  const auto unites = [](const std::vector<std::string>& step) {
    return step.back().find("UNION") != std::string::npos || step.back() == "RECURSIVE STEP";
  };
  if (std::ranges::none_of(connection.ask("EXPLAIN QUERY PLAN SELECT * FROM " + view.sql), unites)) return;
  for (Column& column : view.columns) {
    column.lacks_affinity = true;
    column.equality = Equality::Unrelated;
  }
}

void complete_sqlite_table(Connection& connection, sqlite3* database, Table& table) {
  const auto kind = connection.ask("SELECT type, wr FROM pragma_table_list(?)", {table.name}).at(0);
  if (kind[0] != "table") return complete_sqlite_view(connection, table);
  read_column_constraints(database, table);
  read_keys(connection, table);
  read_indexes(connection, table);
  read_foreign_keys(connection, table);
  if (kind[1] == "0") add_rowid(table);
  table.rows = estimate_rows(connection, table);
}

std::string sqlite_name(const std::string& name) {
  const bool plain = std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }) &&
                     std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
                     sqlite3_keyword_check(name.data(), static_cast<int>(name.size())) == 0;
  return plain ? name : quote(name, '"');
}

}  // namespace weft::federation::sql
