#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "federation/sql/schema.h"

namespace weft::federation::sql {

struct Blob {
  std::string bytes;
  friend bool operator==(const Blob&, const Blob&) = default;
};

/// What is sent to the database, to be compared with a column.
using RawValue = std::variant<int64_t, double, std::string, Blob>;

/// The texts that are read as each truth value, in a column that is not strict.
inline constexpr std::array<std::string_view, 4> kTrueTexts = {"true", "TRUE", "True", "t"};
inline constexpr std::array<std::string_view, 4> kFalseTexts = {"false", "FALSE", "False", "f"};

/// Whether `values_spelled` can ever tell for this column.
bool is_searchable(const Column& column);

/// Values, one of which equals each value of the column that is spelled `spelling`, and none of which makes the
/// database fail. No values: the column cannot hold one. Nothing: there is no telling.
std::optional<std::vector<RawValue>> values_spelled(const Column& column, std::string_view spelling);

/// Whether all that equals `value` in the column is spelled in the way that `value` came from.
bool selects_exactly(const Column& column, const RawValue& value);

}  // namespace weft::federation::sql
