#pragma once

#include "federation/sql/dialect.h"
#include "federation/sql/raw_value.h"

/// The SQL that is sent, as a tree, and its text in each dialect.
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
struct ContainsText {
  ColumnRef column;
  std::string part;
  bool at_start = false;
  friend bool operator==(const ContainsText&, const ContainsText&) = default;
};
using Condition = std::variant<IsNotNull, ColumnsEqual, Comparison, OneOf, ContainsText>;

struct Select {
  bool distinct = false;
  std::vector<ColumnRef> columns;
  std::vector<const Table*> tables;  // By alias.
  std::vector<Condition> conditions;
  std::optional<uint64_t> limit;
};

struct Statement {
  /// One value, or an array of them.
  using Parameter = std::variant<RawValue, std::vector<RawValue>>;

  std::string text;
  std::vector<Parameter> parameters;
  /// The result's columns. If there are none, all that it has are read as text.
  std::vector<const Column*> columns;
};

/// Every value becomes a parameter.
Statement make_statement(const Select& select, const Dialect& dialect);
/// For people: the values stand in the text.
std::string display(const Select& select, const Dialect& dialect);

/// Encloses `text` in `mark`, and doubles any that it holds.
std::string quote(std::string_view text, char mark);

}  // namespace weft::federation::sql
