#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace weft::federation::sql {

/// Decides how a value is spelled, and its natural datatype (R2RML, section 10.2).
enum class ValueType : uint8_t {
  Text,
  PaddedText,
  Uuid,
  Integer,
  Decimal,
  Real,
  Double,
  Boolean,
  Date,
  Time,
  DateTime,
  ZonedDateTime,
  Binary,
  Any,  // Each value has a type of its own.
};

/// What SQL's `=` says of two values' spellings.
enum class Equality : uint8_t {
  Unrelated,  // Two values may be spelled alike.
  Loose,      // Values that are spelled alike are equal, but others may be too, as under a case-blind collation.
  Exact,
};

/// What a column may hold beside ordinary values. Except in a double, these make ill-typed literals.
enum class Extremes : uint8_t { None, NaN, Infinities };

inline constexpr int kAnyScale = 100'000;
/// The collation of a text that has been made to compare by code points.
inline constexpr const char* kExactCollation = "(exact)";
/// What weft adds to SQLite: packed terms compare as equal under the first if they are the same term, and in the order
/// of ORDER BY under the second.
inline constexpr const char* kTermCollation = "sparql_term";
inline constexpr const char* kOrderCollation = "sparql_order";

struct Column {
  std::string name;
  std::string sql;  // The name, quoted if it has to be.
  ValueType type = ValueType::Text;
  Equality equality = Equality::Exact;
  /// The type of a parameter that is compared with it, by its name in PostgreSQL; other drivers translate that. Of an
  /// integer, "numeric" says that it may pass 64 bits. MariaDB's "char" is a text in the column's own collation.
  std::string_view parameter_type;
  /// Whether the database keeps values of other types out of it.
  bool strict = true;
  /// A number may be held as text in it, or the reverse, and is not converted to be compared.
  bool lacks_affinity = false;
  bool nullable = true;
  /// Whether a value can be looked up in it.
  bool searchable = true;
  /// Patterns for `compose`, or empty: the expression as which it is read and compared, as when its type has no natural
  /// datatype, and a condition that its well-typed literals meet.
  std::string_view read_as, well_typed;
  /// Another such pattern: what orders its values, with no ties, when rows without a key are numbered.
  std::string_view numbered_by;
  /// Empty for one that yields to any other. The database refuses to compare two columns that each have their own.
  std::string collation;
  /// Whether the database orders and groups its values by their beginnings alone.
  bool sorts_by_prefix = false;
  Extremes extremes = Extremes::None;
  /// The most digits that a number has after its point and, where the dialect limits them, before it.
  int scale = 0, whole_digits = 20;
  /// Whether an index begins with it. Known only where the dialect does not hash all joins.
  bool indexed = false;
  /// The database's encoding may lack a character of a parameter, and would fail on it.
  bool narrow_encoding = false;
  /// Tells rows apart, but is not among those that the table declares.
  bool hidden = false;
  double distinct_values = 0;  // 0 where unknown.
  double null_share = 0;
};

struct ForeignKey {
  std::vector<std::string> columns;
  std::string parent_table;
  std::vector<std::string> parent_columns;  // Empty for the parent's primary key.
  /// Whether each row without a NULL in it is sure to have a parent that can be read.
  bool enforced = false;
};

/// A table, a view or the query of an R2RML view.
struct Table {
  using Key = std::vector<size_t>;  // Among `columns`.

  std::string name;  // Empty for a query.
  std::string sql;   // What stands for it after FROM.
  std::vector<Column> columns;
  /// No two rows without a NULL in a key agree on it.
  std::vector<Key> keys;
  Key primary_key;  // Among `keys`, unless other tables inherit from this one.
  std::vector<ForeignKey> foreign_keys;
  double rows = 10'000;  // An estimate, or else this guess.

  /// The size of `columns` if there is none.
  size_t column_named(std::string_view exactly) const {
    return std::ranges::find(columns, exactly, &Column::name) - columns.begin();
  }
};

/// The columns of a key are listed in their order.
inline void add_foreign_key_column(Table& table, bool is_first, const std::string& column,
                                   const std::string& parent_table, const std::string& parent_column) {
  if (is_first || table.foreign_keys.empty()) table.foreign_keys.push_back({.parent_table = parent_table});
  table.foreign_keys.back().columns.push_back(column);
  if (!parent_column.empty()) table.foreign_keys.back().parent_columns.push_back(parent_column);
}

/// A column of one of a statement's tables.
struct ColumnRef {
  size_t alias = 0;
  const Column* column = nullptr;

  const Column* operator->() const { return column; }
  friend auto operator<=>(const ColumnRef&, const ColumnRef&) = default;
};

using ColumnPair = std::pair<ColumnRef, ColumnRef>;

inline bool collations_conflict(const Column& a, const Column& b) {
  return !a.collation.empty() && !b.collation.empty() && a.collation != b.collation;
}

/// What `a = b` says of the spellings of the two values.
inline Equality equality_between(const Column& a, const Column& b) {
  const auto family = [](ValueType type) { return type == ValueType::Decimal ? ValueType::Integer : type; };
  return family(a.type) == family(b.type) ? std::min(a.equality, b.equality) : Equality::Unrelated;
}

}  // namespace weft::federation::sql
