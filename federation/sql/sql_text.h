#pragma once

#include <bitset>
#include <memory>

#include "federation/sql/dialect.h"
#include "federation/sql/raw_value.h"

/// Pieces of SQL. Values travel beside the text, as parameters. Only numbers that weft has spelled itself stand in it,
/// until the drivers of MariaDB and Trino write each parameter as a literal (`with_values`).
namespace weft::federation::sql {

struct RowFunction;

struct Parameter {
  std::variant<RawValue, std::vector<RawValue>> value;  // One value, or an array of them.
  std::string_view type;                                // As Column::parameter_type.
  /// If set, this is what the database gets, and `value` is its text, for people.
  std::shared_ptr<const RowFunction> function;

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

struct Statement {
  std::string text;
  std::vector<Parameter> parameters;
  /// The result's columns. If there are none, all that it has are read as text.
  std::vector<const Column*> columns;
  /// For a dialect without LIMIT: its driver gives no more rows than this.
  std::optional<uint64_t> limit;

  ValueType type_of(size_t column) const { return columns.empty() ? ValueType::Text : columns[column]->type; }
};

/// The tables and subqueries of one statement, by number.
using TableSet = std::bitset<256>;

class Sql {
 public:
  Sql() = default;
  Sql(const char* text) : text_(text) {}             // NOLINT(google-explicit-constructor)
  Sql(std::string text) : text_(std::move(text)) {}  // NOLINT(google-explicit-constructor)
  explicit Sql(Parameter parameter);
  /// A name or a query from the schema or the mapping.
  static Sql verbatim(const std::string& text);

  Sql& operator+=(const Sql& more);
  friend bool operator==(const Sql& a, const Sql& b);

  bool empty() const { return text_.empty(); }
  bool is_true() const { return text_ == kTrue; }
  bool is_false() const { return text_ == kFalse; }
  /// Checked at each step, this keeps what repeats its operands from growing without bound.
  bool is_small() const;
  /// Whether a database takes a statement of this size and depth.
  bool is_within_limits(const Dialect& dialect) const;
  bool has_only_ascii_values() const;

  /// With each line after the first moved in, unless that could change a name or a view.
  Sql indented() const;

  Statement statement(const Dialect& dialect) const;
  /// For people: the values stand in the text.
  std::string display() const;

  static constexpr const char* kTrue = "1 = 1";
  static constexpr const char* kFalse = "1 = 0";

  /// Those that it reads and does not itself declare.
  TableSet tables;
  /// For a condition: whether it demands that two values be equal, and the tables whose rows an index then finds.
  bool has_equality = false;
  TableSet searched;

 private:
  template <class Spell>
  std::string filled(const Spell& spell) const;

  std::string text_;  // With a zero byte for each parameter.
  std::vector<std::shared_ptr<const Parameter>> parameters_;
  bool has_foreign_lines_ = false;
};

/// Replaces each "{}" by the next argument, and "{0}" to "{9}" by that one.
Sql compose(std::string_view pattern, std::initializer_list<Sql> arguments);
Sql listed(const std::vector<Sql>& items, const char* separator = ", ");
/// These two leave out repeats, and conditions that are true or false in every row.
Sql all_of(const std::vector<Sql>& conditions);
Sql any_of(const std::vector<Sql>& conditions);
/// The expression as which the column `stored` is read.
Sql as_read(const Sql& stored, const Column& column);
/// What is tested for NULL in its place.
Sql as_tested(const Sql& stored, const Column& column);
/// `a = b`.
Sql equality(const Sql& a, const Column& type_of_a, const Sql& b, const Column& type_of_b);
Sql coalesce(const std::vector<Sql>& values);
/// `value` where the condition is true, and else NULL.
Sql when(const Sql& condition, const Sql& value);
Sql count_where(const Sql& condition);

/// The condition that `columns` equal one of the rows of `values`, which are to be sent as `types`.
/// With no values, it shows where keys would go.
Sql one_of(const std::vector<Sql>& columns, const std::vector<std::string_view>& types,
           const std::vector<RawValue>& values, const Dialect& dialect);

/// Gives each table its initial, numbered from the second use. No keyword is that short.
class AliasNames {
 public:
  std::string next(std::string_view table_name);

 private:
  std::array<size_t, 26> uses_{};
};

/// Encloses `text` in `mark`, and doubles any that it holds.
std::string quote(std::string_view text, char mark);

/// For a dialect whose placeholder is a zero byte: the text, with a literal in each one's place.
std::string with_values(const Statement& statement, std::string (*literal)(const Parameter&));

/// How a query stands after FROM.
std::string as_subquery(const std::string& query);
/// As databases fold names: in ASCII alone.
std::string lower_case(const std::string& name);

}  // namespace weft::federation::sql
