#include "federation/sql/raw_value.h"

#include <charconv>
#include <chrono>

#include "federation/sql/spelling.h"
#include "rdf/unicode.h"
#include "rdf/xsd/floating.h"

namespace weft::federation::sql {
namespace {

using Values = std::vector<RawValue>;

constexpr size_t kMaxDecimalDigits = 1000;

template <class Number>
std::optional<Number> parse(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// The number that `append` spells exactly this way.
template <class Number>
std::optional<Number> parse_canonical(std::string_view text, void (*append)(std::string&, Number)) {
  const std::optional<Number> number = parse<Number>(text);
  std::string canonical;
  if (number) append(canonical, *number);
  return canonical == text ? number : std::nullopt;
}

bool is_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, rdf::is_digit); }

bool is_canonical_fraction(std::string_view text) {
  return text.empty() || (text.starts_with('.') && is_digits(text.substr(1)) && !text.ends_with('0'));
}

bool is_canonical_decimal(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const std::string_view whole = digits.substr(0, digits.find('.'));
  return is_digits(whole) && (whole == "0" || !whole.starts_with('0')) && text != "-0" &&
         is_canonical_fraction(digits.substr(whole.size()));
}

bool is_date(std::string_view text) {
  if (text.size() != 10 || !starts_like(text, "0000-00-00")) return false;
  return (std::chrono::year(*parse<int>(text.substr(0, 4))) / *parse<int>(text.substr(5, 2)) /
          *parse<int>(text.substr(8)))
      .ok();
}

bool is_time(std::string_view text) {
  constexpr size_t kSizeWithMicroseconds = 15;
  return starts_like(text, "00:00:00") && text.substr(0, 2) < "24" && text[3] < '6' && text[6] < '6' &&
         text.size() <= kSizeWithMicroseconds && is_canonical_fraction(text.substr(8));
}

bool is_date_time(std::string_view text) {
  return starts_like(text, "0000-00-00T") && is_date(text.substr(0, 10)) && is_time(text.substr(11));
}

bool is_uuid(std::string_view text) {
  return std::ranges::equal(text, std::string_view("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"), [](char c, char like) {
    return like == '-' ? c == '-' : rdf::is_digit(c) || (c >= 'a' && c <= 'f');
  });
}

/// Values that a column may hold, but that are spelled otherwise on their way in than on their way out.
bool is_out_of_the_ordinary(const Column& column, std::string_view text) {
  switch (column.type) {
    case ValueType::Decimal: return text == "NaN" || text.ends_with("Infinity") || text.size() > kMaxDecimalDigits;
    case ValueType::Real:
    case ValueType::Double: return text == "NaN" && column.equality == Equality::Unrelated;
    case ValueType::Date:
    case ValueType::DateTime:
    case ValueType::ZonedDateTime:
      return text.ends_with("infinity") || starts_like(text, "-0") || starts_like(text, "00000") ||
             text.starts_with("0000");
    default: return column.narrow_encoding && !std::ranges::all_of(text, rdf::is_ascii);
  }
}

bool is_canonical(ValueType type, std::string_view text) {
  switch (type) {
    case ValueType::Uuid: return is_uuid(text);
    case ValueType::Decimal: return is_canonical_decimal(text);
    case ValueType::Real: return parse_canonical<float>(text, rdf::xsd::append_canonical).has_value();
    case ValueType::Double: return parse_canonical<double>(text, rdf::xsd::append_canonical).has_value();
    case ValueType::Boolean: return text == "true" || text == "false";
    case ValueType::Date: return is_date(text);
    case ValueType::Time: return is_time(text) || text == "24:00:00";
    case ValueType::DateTime: return is_date_time(text);
    case ValueType::ZonedDateTime: return text.ends_with('Z') && is_date_time(text.substr(0, text.size() - 1));
    default: return text.find('\0') == std::string_view::npos && rdf::is_utf8(text);
  }
}

/// For a column that may hold an integer, a floating-point number or text in any row.
Values loosely_typed_values(const Column& column, std::string_view text) {
  const ValueType type = column.type;
  if (type == ValueType::Text && !column.lacks_affinity) return {std::string(text)};
  Values values;
  if (type == ValueType::Boolean && (text == "true" || text == "false")) {
    values.emplace_back(int64_t{text == "true"});
    for (const std::string_view other : text == "true" ? kTrueTexts : kFalseTexts)
      values.emplace_back(std::string(other));
    return values;
  }
  if (const auto integer = parse_canonical<int64_t>(text, append_integer)) {
    values.emplace_back(*integer);
    // A numeric column turns such text into a number as it is stored.
    if (!column.lacks_affinity) return values;
  } else if (const auto number = parse<double>(text); number && *number == *number) {
    values.emplace_back(*number);
  }
  values.emplace_back(std::string(text));
  if (auto bytes = parse_hex(text); bytes && type == ValueType::Any) values.emplace_back(Blob{std::move(*bytes)});
  return values;
}

}  // namespace

bool is_searchable(const Column& column) {
  // These two are respelled as they are read, from any number of forms.
  const bool is_respelled = column.type == ValueType::Time || column.type == ValueType::DateTime;
  return column.searchable && (column.equality != Equality::Unrelated || !is_respelled);
}

std::optional<Values> values_spelled(const Column& column, std::string_view spelling) {
  if (!is_searchable(column) || is_out_of_the_ordinary(column, spelling)) return std::nullopt;
  if (column.type == ValueType::Binary) {
    std::optional<std::string> bytes = parse_hex(spelling);
    return bytes ? Values{Blob{std::move(*bytes)}} : Values();
  }
  if (!column.strict) return loosely_typed_values(column, spelling);
  constexpr size_t kLongestDecimal = 65;  // MariaDB may cut a longer one short.
  if (column.type == ValueType::Decimal && spelling.size() > kLongestDecimal) return std::nullopt;
  if (column.type == ValueType::Integer) {
    const std::optional<int64_t> integer = parse_canonical<int64_t>(spelling, append_integer);
    if (integer) return Values{*integer};
    const bool may_be_wider =
        column.parameter_type == "numeric" && is_digits(spelling) && is_canonical_decimal(spelling);
    return may_be_wider ? Values{std::string(spelling)} : Values();
  }
  return is_canonical(column.type, spelling) ? Values{std::string(spelling)} : Values();
}

bool selects_exactly(const Column& column, const RawValue& value) {
  // Compared with a numeric column that is not strict, the text "01" turns into the number 1.
  return column.equality == Equality::Exact &&
         (column.strict || column.type == ValueType::Text || std::holds_alternative<int64_t>(value));
}

}  // namespace weft::federation::sql
