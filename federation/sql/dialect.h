#pragma once

#include <climits>
#include <cstdint>
#include <string_view>

namespace weft::federation::sql {

/// More rows than any database has.
inline constexpr uint64_t kNoLimit = INT64_MAX / 2;

/// All that the SQL of one database does otherwise than the next. The texts are patterns for `compose`, and an empty
/// one means that the database has no exact way to say it.
struct Dialect {
  /// As Source::row_cost.
  double row_cost = 20;
  /// As Traits::request_rows.
  double statement_rows = 600;
  /// "$1" rather than `placeholder`.
  bool numbers_parameters = false;
  char placeholder = '?';
  /// Whether a list of values can be one parameter.
  bool has_arrays = false;
  bool names_ignore_case = false;
  /// The most values, and bytes of them, that a statement's keys may hold. A key of several columns is written twice.
  size_t max_key_values = 20'000, max_key_bytes = 16'000'000;
  /// How deep brackets and CASE may nest. With 0, nothing but joins of tables is sent.
  size_t max_nesting = 0;
  /// Whether it hashes for EXISTS, for a nested join and on expressions, where others search or loop.
  bool hashes_all_joins = false;
  /// Whether it computes and stores all rows of a UNION before it reads one.
  bool stores_unions = false;
  bool has_recursion = true;
  /// Whether an EXISTS may stand anywhere and read any outer table.
  bool correlates_freely = true;
  /// Whether it runs in weft's process, and has the functions of row_function.h.
  bool calls_weft = false;

  /// Whether decimals are exact.
  bool has_decimals = false;
  /// Beyond these, it would lose digits in silence. With no `max_digits`, it fails rather than do so.
  int max_scale = INT_MAX, max_digits = 0;
  /// Whether the sum of integers is a decimal.
  bool widens_sums = true;
  /// Whether it can divide to 70 places.
  bool divides_exactly = false;
  /// Whether rounding a decimal gives an integer.
  bool rounds_to_integers = false;

  /// Whether `a = b` takes the collation of `a`, and whether a conflict of two shows only once there are rows to
  /// compare.
  bool collates_by_left_side = false, checks_collations_late = false;
  bool sorts_null_last = false;
  /// Whether it orders and groups long texts by their beginnings alone.
  bool sorts_by_prefix = false;

  uint64_t max_limit = kNoLimit;
  std::string_view limit = "{}\nLIMIT {}";
  /// A query, a limit and an offset.
  std::string_view offset = "{}\nLIMIT {} OFFSET {}";
  /// Some columns, and the rows that they may equal, with "), (" between them.
  std::string_view row_list;
  /// Several values as one.
  std::string_view row_value;
  /// A NULL in a UNION, given the name of its type.
  std::string_view typed_null = "NULL";
  std::string_view as_text;
  /// An integer, and its most digits.
  std::string_view as_decimal;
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
  /// The texts of a group, and what goes between them.
  std::string_view text_list;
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
    .divides_exactly = true,
    .checks_collations_late = true,
    .sorts_null_last = true,
    .row_value = "ROW({})",
    .typed_null = "CAST(NULL AS {})",
    .as_text = "CAST({} AS text)",
    .as_decimal = "CAST({} AS numeric)",
    .exact_text = "{} COLLATE \"C\"",
    .padded_text = "textin(bpcharout({}))",
    .concatenation = "({} || {})",
    .position = "strpos({}, {})",
    .length = "length({})",
    .substring = "substr({}, {}, {})",
    .like = "{} LIKE {} ESCAPE '!'",
    .text_list = "string_agg({}, {})",
    .year = "CAST(date_part('year', {0}) AS integer) + CAST({0} < '0001-01-01' AS integer)",
    .date_field = "CAST(date_part('{}', {}) AS integer)",
    .stable_hash = "(hashtextextended(CAST({} AS text) COLLATE \"C\", 0) & 2147483647)"};

inline constexpr Dialect kSqlite = {.row_cost = 10,
                                    .names_ignore_case = true,
                                    .max_key_values = 12'000,  // By default it takes 32,766 parameters.
                                    .max_nesting = 10,         // Its parser has a stack of 100 symbols.
                                    .calls_weft = true,
                                    .collates_by_left_side = true,
                                    // It uses no index for a bare VALUES.
                                    .row_list = "{} IN (SELECT * FROM (VALUES ({})) k)",
                                    .as_text = "CAST({} AS text)",
                                    .exact_text = "{} COLLATE BINARY",
                                    .concatenation = "({} || {})",
                                    .position = "instr({}, {})"};

/// Also for MySQL. Its texts are made exact by comparing their bytes in UTF-8.
inline constexpr Dialect kMariaDb = {.placeholder = '\0',  // The driver writes the values in their places.
                                     .names_ignore_case = true,
                                     .max_key_bytes = 800'000,  // In hexadecimal, they fit a packet of 4 MB.
                                     .max_nesting = 30,
                                     .stores_unions = true,
                                     .has_decimals = true,
                                     .max_scale = 30,
                                     .max_digits = 65,
                                     .rounds_to_integers = true,
                                     .sorts_by_prefix = true,
                                     .row_list = "{} IN (({}))",
                                     .as_text = "CAST({} AS binary)",
                                     .as_decimal = "CAST({} AS decimal({}))",
                                     .exact_text = "CAST(CONVERT({} USING utf8mb4) AS binary)",
                                     .concatenation = "concat({}, {})",
                                     .position = "instr({}, {})",
                                     .length = "char_length(CONVERT({} USING utf8mb4))",
                                     .substring = "CAST(substr(CONVERT({} USING utf8mb4), {}, {}) AS binary)",
                                     .like = "{} LIKE {} ESCAPE '!'",
                                     .year = "year({})",
                                     .date_field = "extract({} FROM {})",
                                     .stable_hash = "crc32({})"};

/// A statement takes a tenth of a second, and may have a million characters.
inline constexpr Dialect kTrino = {.row_cost = 200,
                                   .statement_rows = 40'000,
                                   .placeholder = '\0',  // The driver writes the values in their places.
                                   .names_ignore_case = true,
                                   .max_key_values = 5000,
                                   .max_key_bytes = 300'000,
                                   .max_nesting = 40,
                                   .hashes_all_joins = true,
                                   .has_recursion = false,  // It stops at a depth of ten.
                                   .correlates_freely = false,
                                   .has_decimals = true,
                                   .max_scale = 18,
                                   .widens_sums = false,
                                   .sorts_null_last = true,
                                   .max_limit = INT32_MAX,
                                   .offset = "{0}\nOFFSET {2} LIMIT {1}",
                                   .row_list = "{} IN (({}))",
                                   .as_text = "CAST({} AS varchar)",
                                   .as_decimal = "CAST({} AS decimal({}))",
                                   .exact_text = "{}",
                                   .concatenation = "({} || {})",
                                   .position = "strpos({}, {})",
                                   .length = "length({})",
                                   .substring = "substr({}, {}, {})",
                                   .like = "{} LIKE {} ESCAPE '!'",
                                   .text_list = "array_join(array_agg({}), {})",
                                   .year = "year({})",
                                   .date_field = "extract({} FROM {})",
                                   .stable_hash = "crc32(to_utf8(CAST({} AS varchar)))"};

/// For a database behind ODBC, of which nothing is known but that it takes SQL-92.
inline constexpr Dialect kGenericSql = {.max_key_values = 500, .limit = ""};

}  // namespace weft::federation::sql
