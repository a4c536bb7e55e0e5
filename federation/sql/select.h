#pragma once

#include "federation/sql/sql_text.h"

/// A join of tables with simple conditions, which is how a Bgp is read. Unlike a statement of translation/, it may let
/// more rows through than match, and several patterns may share it, so any database can be sent one.
namespace weft::federation::sql {

struct IsNotNull {
  ColumnRef column;
  friend bool operator==(const IsNotNull&, const IsNotNull&) = default;
};
struct ColumnsEqual {
  /// The mapping's join conditions compare values as they are stored; terms compare them as they are read.
  enum class As : uint8_t { Stored, Read };
  ColumnRef left, right;
  As as = As::Read;
  friend bool operator==(const ColumnsEqual&, const ColumnsEqual&) = default;
};
struct Comparison {
  ColumnRef column;
  std::string_view sign;
  RawValue value;
  friend bool operator==(const Comparison&, const Comparison&) = default;
};
/// The columns equal one of some rows.
struct OneOf {
  std::vector<ColumnRef> columns;
  std::vector<RawValue> values;  // Row after row. With none, it is printed as a placeholder for keys.
  friend bool operator==(const OneOf&, const OneOf&) = default;
};
/// Of a text, or of the digits of an integer.
struct ContainsText {
  ColumnRef column;
  std::string part;
  bool at_start = false;
  friend bool operator==(const ContainsText&, const ContainsText&) = default;
};
using Condition = std::variant<IsNotNull, ColumnsEqual, Comparison, OneOf, ContainsText, Sql>;

struct Select {
  bool distinct = false;
  std::vector<ColumnRef> columns;
  std::vector<const Table*> tables;  // By alias.
  std::vector<Condition> conditions;
  std::optional<uint64_t> limit;
  /// If there are any, it selects in place of `columns` how many rows have no NULL in each of these.
  std::vector<std::vector<ColumnRef>> counted;
};

Sql to_sql(const Select& select, const Dialect& dialect);
Statement make_statement(const Select& select, const Dialect& dialect);

}  // namespace weft::federation::sql
