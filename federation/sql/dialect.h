#pragma once

#include <string_view>

namespace weft::federation::sql {

/// All that the SQL of one database does otherwise than the next. The texts are patterns for `compose`, and an empty
/// one means that the database has no exact way to say it.
struct Dialect {
  /// As Source::row_cost.
  double row_cost = 20;
  /// "$1" rather than `placeholder`.
  bool numbers_parameters = false;
  char placeholder = '?';
  /// Whether a list of values can be one parameter.
  bool has_arrays = false;
  bool names_ignore_case = false;
  /// The most values that a statement's keys may hold.
  size_t max_key_values = 20'000;
  /// How deep brackets and CASE may nest. With 0, nothing but joins of tables is sent.
  size_t max_nesting = 0;
  /// Whether it hashes for EXISTS, for a nested join and on expressions, where others search or loop.
  bool hashes_all_joins = false;
  /// Whether decimals are exact, and their sum never overflows.
  bool has_decimals = false;
  /// Whether that goes for any arithmetic.
  bool has_unbounded_decimals = false;
  bool sorts_null_last = false;
  /// Whether it orders and groups long texts by their beginnings alone.
  bool sorts_by_prefix = false;

  std::string_view limit = "{}\nLIMIT {}";
  /// Some columns, and the rows that they may equal, with "), (" between them.
  std::string_view row_list;
  std::string_view as_text;
  /// A text that is compared and ordered by its code points.
  std::string_view exact_text;
  /// A PaddedText as a text, with its padding.
  std::string_view padded_text;
  std::string_view concatenation;
  /// Where the second text first begins in the first, counted from 1, or else 0.
  std::string_view position;
  /// SQLite has none of these three: its texts may hold a NUL, at which only its `position` does not stop.
  std::string_view length, substring;
  /// A text and a pattern with the escape "!".
  std::string_view like;
  /// Integers: the year of a date as XSD counts it, and a named field of a date.
  std::string_view year, date_field;
  /// A number from 0 that depends on nothing but a value.
  std::string_view stable_hash;
};

inline constexpr Dialect kPostgreSql = {
    .numbers_parameters = true,
    .has_arrays = true,
    .max_nesting = 100,
    .hashes_all_joins = true,
    .has_decimals = true,
    .has_unbounded_decimals = true,
    .sorts_null_last = true,
    .as_text = "CAST({} AS text)",
    .exact_text = "{} COLLATE \"C\"",
    .padded_text = "textin(bpcharout({}))",
    .concatenation = "({} || {})",
    .position = "strpos({}, {})",
    .length = "length({})",
    .substring = "substr({}, {}, {})",
    .like = "{} LIKE {} ESCAPE '!'",
    .year = "CAST(date_part('year', {0}) AS integer) + CAST({0} < '0001-01-01' AS integer)",
    .date_field = "CAST(date_part('{}', {}) AS integer)",
    .stable_hash = "(hashtextextended(CAST({} AS text) COLLATE \"C\", 0) & 2147483647)"};

inline constexpr Dialect kSqlite = {.row_cost = 10,
                                    .names_ignore_case = true,
                                    .max_nesting = 10,  // Its parser has a stack of 100 symbols.
                                    // It uses no index for a bare VALUES.
                                    .row_list = "{} IN (SELECT * FROM (VALUES ({})) k)",
                                    .as_text = "CAST({} AS text)",
                                    .exact_text = "{} COLLATE BINARY",
                                    .concatenation = "({} || {})",
                                    .position = "instr({}, {})"};

/// Also for MySQL. Its texts are made exact by comparing their bytes in UTF-8.
inline constexpr Dialect kMariaDb = {.placeholder = '\0',  // The driver writes the values in their places.
                                     .names_ignore_case = true,
                                     .max_nesting = 30,
                                     .has_decimals = true,
                                     .sorts_by_prefix = true,
                                     .row_list = "{} IN (({}))",
                                     .as_text = "CAST({} AS binary)",
                                     .exact_text = "CAST(CONVERT({} USING utf8mb4) AS binary)",
                                     .concatenation = "concat({}, {})",
                                     .length = "char_length(CONVERT({} USING utf8mb4))",
                                     .substring = "CAST(substr(CONVERT({} USING utf8mb4), {}, {}) AS binary)",
                                     .like = "{} LIKE {} ESCAPE '!'",
                                     .year = "year({})",
                                     .date_field = "extract({} FROM {})",
                                     .stable_hash = "crc32({})"};

/// For a database behind ODBC, of which nothing is known but that it takes SQL-92.
inline constexpr Dialect kGenericSql = {.max_key_values = 500, .limit = ""};

}  // namespace weft::federation::sql
