#include "federation/sql/drivers/trino_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cmath>

#include "federation/sql/spelling.h"

namespace weft::federation::sql {
namespace {

struct KnownType {
  std::string_view name;
  ValueType type;
  std::string_view parameter_type;  // Empty for one that is read, but never compared.
  std::string_view read_as = {};
};

constexpr std::string_view kAsJson = "json_format(CAST({} AS json))";
constexpr KnownType kKnownTypes[] = {
    {"boolean", ValueType::Boolean, "boolean"},
    {"tinyint", ValueType::Integer, "bigint"},
    {"smallint", ValueType::Integer, "bigint"},
    {"integer", ValueType::Integer, "bigint"},
    {"bigint", ValueType::Integer, "bigint"},
    {"decimal", ValueType::Decimal, "numeric"},
    {"real", ValueType::Real, "real"},
    {"double", ValueType::Double, "float8"},
    {"varchar", ValueType::Text, "text"},
    {"date", ValueType::Date, "date"},
    {"timestamp", ValueType::DateTime, "timestamp"},
    {"time", ValueType::Time, ""},
    {"varbinary", ValueType::Binary, "", "to_hex({})"},
    {"json", ValueType::Text, "text", kAsJson},
    {"array", ValueType::Text, "text", kAsJson},
    {"map", ValueType::Text, "text", kAsJson},
    {"row", ValueType::Text, "text", kAsJson},
};
constexpr KnownType kOtherType = {"", ValueType::Text, "text", kTrino.as_text};
constexpr int kMicrosecondDigits = 6;

/// The number after `mark`, or 0.
int number_after(std::string_view type, char mark) {
  int number = 0;
  const size_t start = type.find_first_not_of(' ', type.find(mark) + 1);
  if (start < type.size()) std::from_chars(type.data() + start, type.data() + type.size(), number);
  return number;
}

std::string text_literal(std::string text, std::string_view type) {
  if (type == "timestamp" || type == "timestamptz") {
    boost::replace_first(text, "T", " ");
    boost::replace_first(text, "Z", "+00:00");
  }
  if (type == "real" || type == "float8") boost::replace_first(text, "INF", "Infinity");
  if (type.empty() || type == "text") return quote(text, '\'');
  return fmt::format("{} {}",
                     type == "numeric"       ? "decimal"
                     : type == "float8"      ? "double"
                     : type == "timestamptz" ? "timestamp"
                                             : type,
                     quote(text, '\''));
}

}  // namespace

Column trino_column(const std::string& name, std::string_view type) {
  const auto* found = std::ranges::find(kKnownTypes, type.substr(0, type.find_first_of("( ")), &KnownType::name);
  const KnownType& known = found != std::end(kKnownTypes) ? *found : kOtherType;
  Column column{.name = name,
                .sql = quote(name, '"'),
                .type = known.type,
                .parameter_type = known.parameter_type,
                .read_as = known.read_as,
                .numbered_by = known.read_as,
                .whole_digits = 19};
  if (known.type == ValueType::Decimal) column.scale = number_after(type, ',');
  // NaN does not equal itself.
  if (known.type == ValueType::Real || known.type == ValueType::Double) column.equality = Equality::Unrelated;
  if (known.type == ValueType::DateTime && type.ends_with("with time zone")) {
    column.type = ValueType::ZonedDateTime;
    column.parameter_type = "timestamptz";
    column.read_as = "at_timezone({}, 'UTC')";
  }
  if (known.parameter_type.empty() ||
      (known.type == ValueType::DateTime && number_after(type, '(') > kMicrosecondDigits)) {
    column.equality = Equality::Unrelated;
    column.searchable = false;
  }
  return column;
}

std::string trino_literal(const Parameter& parameter) {
  const auto& value = std::get<RawValue>(parameter.value);
  if (const auto* integer = std::get_if<int64_t>(&value)) return std::to_string(*integer);
  if (const auto* number = std::get_if<double>(&value)) {
    if (std::isfinite(*number)) return fmt::format("double '{}'", *number);
    return std::isnan(*number) ? "nan()" : *number > 0 ? "infinity()" : "(-infinity())";
  }
  return text_literal(std::get<std::string>(value), parameter.type);
}

void append_trino_value(std::string& out, std::string_view text, ValueType type) {
  constexpr std::string_view kZone = " UTC";
  if (type == ValueType::Binary) {
    out += text;
  } else if (type == ValueType::ZonedDateTime && text.ends_with(kZone)) {
    append_date_time(out, text.substr(0, text.size() - kZone.size()));
    out += 'Z';
  } else {
    append_value(out, text, type);
  }
}

}  // namespace weft::federation::sql
