#include "federation/sql/drivers/postgresql_schema.h"

#include <fmt/core.h>

#include "federation/sql/spelling.h"

namespace weft::federation::sql {
namespace {

struct BuiltInType {
  unsigned oid;
  ValueType type;
  std::string_view parameter_type;
  Equality equality = Equality::Exact;
};

constexpr BuiltInType kBuiltInTypes[] = {
    {16, ValueType::Boolean, "boolean"},
    {17, ValueType::Binary, "bytea"},
    {20, ValueType::Integer, "bigint"},
    {21, ValueType::Integer, "bigint"},
    {23, ValueType::Integer, "bigint"},
    {25, ValueType::Text, "text"},
    {700, ValueType::Real, "real", Equality::Loose},  // -0 = 0.
    {701, ValueType::Double, "float8", Equality::Loose},
    {1042, ValueType::PaddedText, "bpchar", Equality::Loose},
    {1043, ValueType::Text, "text"},
    {1082, ValueType::Date, "date"},
    {1083, ValueType::Time, "time"},
    {1114, ValueType::DateTime, "timestamp"},
    {1184, ValueType::ZonedDateTime, "timestamptz"},
    {1266, ValueType::Time, "timetz", Equality::Unrelated},
    {1700, ValueType::Decimal, "numeric"},
    {2950, ValueType::Uuid, "uuid"},
};
constexpr unsigned kTidOid = 27;

// Objects that users make have oids from 16384, and collation 100 is the database's own.

// What a role may read can change with its memberships, and the types of a query with the functions that it calls.
constexpr const char* kVersionQuery = R"(
SELECT count(*), sum(a.xmin::text::bigint + c.xmin::text::bigint),
       sum(c.oid::bigint) FILTER (WHERE a.attnum = 1 AND has_table_privilege(c.oid, 'SELECT') AND pg_table_is_visible(c.oid)),
       (SELECT sum(xmin::text::bigint) FROM pg_constraint WHERE oid >= 16384 AND contype = 'f'),
       (SELECT sum(xmin::text::bigint) FROM pg_proc WHERE oid >= 16384)
FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attrelid >= 16384 AND a.attnum > 0
WHERE c.oid >= 16384 AND c.relpersistence <> 't')";

constexpr const char* kTablesQuery = R"(
  SELECT relname FROM pg_class
  WHERE oid >= 16384 AND relkind IN ('r', 'p') AND NOT relispartition AND pg_table_is_visible(oid)
    AND has_table_privilege(oid, 'SELECT')
  ORDER BY relname)";

constexpr const char* kTableQuery = R"(
  SELECT oid, relname, oid::regclass, relkind, relhassubclass FROM pg_class WHERE oid = to_regclass($1))";

/// A domain has the type that it is over, which may be a domain too.
constexpr const char* kColumnsQuery = R"(
  SELECT a.attname, t.oid, a.attnotnull, nullif(nullif(a.attcollation, 0), 100)::regcollation, t.modifier
  FROM pg_attribute a CROSS JOIN LATERAL (
    WITH RECURSIVE base(oid, modifier, depth) AS (
      SELECT a.atttypid, a.atttypmod, 0
      UNION ALL SELECT d.typbasetype, greatest(modifier, d.typtypmod), depth + 1
      FROM base JOIN pg_type d ON d.oid = base.oid AND d.typtype = 'd')
    SELECT * FROM base ORDER BY depth DESC LIMIT 1) t
  WHERE a.attrelid = $1 AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum)";

constexpr const char* kKeysQuery = R"(
  SELECT k.place, a.attname, i.indisprimary
  FROM pg_index i CROSS JOIN unnest(i.indkey) WITH ORDINALITY k(number, place)
  JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.number
  WHERE i.indrelid = $1 AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
    AND k.place <= i.indnkeyatts
  ORDER BY i.indexrelid, k.place)";

constexpr const char* kForeignKeysQuery = R"(
  SELECT k.place, (SELECT attname FROM pg_attribute WHERE attrelid = f.conrelid AND attnum = k.child),
    (SELECT relname FROM pg_class WHERE oid = f.confrelid),
    (SELECT attname FROM pg_attribute WHERE attrelid = f.confrelid AND attnum = k.parent),
    f.convalidated AND (SELECT NOT relrowsecurity AND (relkind = 'p' OR NOT relhassubclass) FROM pg_class WHERE oid = f.confrelid)
  FROM pg_constraint f CROSS JOIN unnest(f.conkey, f.confkey) WITH ORDINALITY k(child, parent, place)
  WHERE f.conrelid = $1 AND f.contype = 'f' AND f.conparentid = 0 AND pg_table_is_visible(f.confrelid)
  ORDER BY f.oid, k.place)";

constexpr const char* kStatisticsQuery = R"(
  SELECT attname, n_distinct, null_frac FROM pg_stats
  WHERE tablename = $2 AND schemaname = (SELECT nspname FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid
                                         WHERE c.oid = $1))";

void note_range(Column& column, int type_modifier) {
  constexpr int kModifierHeader = 4;
  constexpr int kScaleBits = 0x7FF;  // A negative scale reads as a large one, which does no harm.
  const ValueType type = column.type;
  const bool is_bounded = type == ValueType::Decimal && type_modifier >= kModifierHeader;
  if (type == ValueType::Decimal)
    column.scale = is_bounded ? (type_modifier - kModifierHeader) & kScaleBits : kAnyScale;
  if (is_bounded || type == ValueType::Double) {
    column.extremes = Extremes::NaN;
  } else if (type == ValueType::Decimal || type == ValueType::Date || type == ValueType::DateTime ||
             type == ValueType::ZonedDateTime) {
    column.extremes = Extremes::Infinities;
  }
}

void give_own_collation(Column& column, const std::string& name) {
  column.collation = name.empty() ? "(none) " + column.name : name;
  column.equality = std::min(column.equality, Equality::Loose);
}

double estimate_rows(Connection& connection, const Table& table) {
  constexpr std::string_view kLabel = " rows=";
  const std::string plan = connection.ask(fmt::format("EXPLAIN SELECT FROM {} t", table.sql)).at(0).at(0);
  const size_t label = plan.rfind(kLabel);
  return label == std::string::npos ? table.rows : leading_number(plan.substr(label + kLabel.size()));
}

void read_keys(Connection& connection, const std::string& oid, Table& table) {
  for (const auto& row : connection.ask(kKeysQuery, {oid})) {
    if (row[0] == "1") table.keys.emplace_back();
    table.keys.back().push_back(table.column_named(row[1]));
    if (row[2] == "t") table.primary_key = table.keys.back();
  }
}

void read_foreign_keys(Connection& connection, const std::string& oid, bool constraints_hold, Table& table) {
  for (const auto& row : connection.ask(kForeignKeysQuery, {oid})) {
    add_foreign_key_column(table, row[0] == "1", row[1], row[2], row[3]);
    table.foreign_keys.back().enforced = row[4] == "t" && constraints_hold;
  }
}

void read_statistics(Connection& connection, const std::string& oid, Table& table) {
  table.rows = estimate_rows(connection, table);
  for (const auto& row : connection.ask(kStatisticsQuery, {oid, table.name})) {
    const size_t index = table.column_named(row[0]);
    if (index == table.columns.size()) continue;
    const double distinct = leading_number(row[1]);  // If negative, a share of the rows.
    table.columns[index].distinct_values = distinct < 0 ? -distinct * table.rows : distinct;
    table.columns[index].null_share = leading_number(row[2]);
  }
}

void add_row_address(Table& table, std::initializer_list<const char*> names) {
  Table::Key& key = table.keys.emplace_back();
  for (const char* name : names) {
    key.push_back(table.columns.size());
    Column& column = table.columns.emplace_back(postgresql_column(name, kTidOid, -1));
    column.nullable = false;
    column.hidden = true;
  }
}

}  // namespace

Column postgresql_column(const std::string& name, unsigned type_oid, int type_modifier) {
  // After "alias.", even a keyword needs no quotes.
  const bool plain =
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == std::string::npos && name[0] > '9';
  Column column{.name = name, .sql = plain ? name : quote(name, '"'), .parameter_type = "text"};
  const auto* known = std::ranges::find(kBuiltInTypes, type_oid, &BuiltInType::oid);
  if (known == std::end(kBuiltInTypes)) {
    column.read_as = kPostgreSql.as_text;
    return column;
  }
  column.type = known->type;
  column.equality = known->equality;
  column.parameter_type = known->parameter_type;
  note_range(column, type_modifier);
  return column;
}

std::string postgresql_schema_version(Connection& connection) {
  const auto row = connection.ask(kVersionQuery).at(0);
  return fmt::format("{} {} {} {} {}", row[0], row[1], row[2], row[3], row[4]);
}

std::vector<std::string> postgresql_table_names(Connection& connection) { return connection.ask_column(kTablesQuery); }

std::optional<Table> describe_postgresql_table(Connection& connection, const std::vector<Identifier>& name) {
  std::string written;
  for (const Identifier& part : name) {
    written.append(written.empty() ? "" : ".").append(quote(part.delimited ? part.text : lower_case(part.text), '"'));
  }
  const auto found = connection.ask(kTableQuery, {written});
  if (found.empty()) return std::nullopt;
  const std::string& oid = found[0][0];
  const std::string& kind = found[0][3];
  const bool has_children = found[0][4] == "t";
  Table table{.name = found[0][1], .sql = found[0][2]};
  for (const auto& row : connection.ask(kColumnsQuery, {oid})) {
    Column& column = table.columns.emplace_back(postgresql_column(row[0], std::stoul(row[1]), std::stoi(row[4])));
    column.nullable = row[2] == "f" || kind == "f";  // Nothing enforces a foreign table's constraints.
    if (!row[3].empty()) give_own_collation(column, row[3]);
  }
  // The keys of a table do not reach into those that inherit from it, unless they are its partitions.
  const bool constraints_hold = !has_children || kind == "p";
  read_keys(connection, oid, table);
  if (!constraints_hold) table.keys.clear();  // The primary key still names the rows in the Direct Mapping.
  read_foreign_keys(connection, oid, constraints_hold, table);
  read_statistics(connection, oid, table);
  if (has_children || kind == "p") {
    add_row_address(table, {"tableoid", "ctid"});
  } else if (kind == "r") {
    add_row_address(table, {"ctid"});
  }
  return table;
}

Table describe_postgresql_query(Connection& connection, const std::string& query, std::vector<Column> columns) {
  Table table{.sql = as_subquery(query), .columns = std::move(columns)};
  std::string tests;
  for (const Column& column : table.columns) {
    tests += fmt::format("{}pg_collation_for(v.{}::text)", tests.empty() ? "" : ", ", column.sql);
  }
  // One row of NULLs, which have the collations of their columns.
  const auto collations =
      connection.ask(fmt::format("SELECT {} FROM (SELECT) one LEFT JOIN {} v ON false", tests, table.sql)).at(0);
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (collations[i] != "\"default\"") give_own_collation(table.columns[i], collations[i]);
  }
  table.rows = estimate_rows(connection, table);
  return table;
}

}  // namespace weft::federation::sql
