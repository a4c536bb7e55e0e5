#pragma once

#include <string_view>

namespace weft::federation::sql {

/// All that the SQL of one database does otherwise than the next.
struct Dialect {
  /// "$1" rather than "?".
  bool numbers_parameters;
  /// Whether a list of values can be one parameter.
  bool has_arrays;
  bool names_ignore_case;
  /// A function of a text and a part, which gives where the part first begins, counted from 1, or else 0.
  std::string_view position_function;
  /// The collation that compares code points.
  std::string_view exact_collation;
};

inline constexpr Dialect kPostgreSql = {.numbers_parameters = true,
                                        .has_arrays = true,
                                        .names_ignore_case = false,
                                        .position_function = "strpos",
                                        .exact_collation = "\"C\""};

inline constexpr Dialect kSqlite = {.numbers_parameters = false,
                                    .has_arrays = false,
                                    .names_ignore_case = true,
                                    .position_function = "instr",
                                    .exact_collation = "BINARY"};

}  // namespace weft::federation::sql
