#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rdf/term.h"

namespace weft::rdf::xsd {

/// A value of xsd:dateTime, or of a type that has only some of its fields. The others keep their defaults.
struct DateTime {
  enum class Type : uint8_t { DateTime, Date, Time, GYear, GYearMonth, GMonth, GMonthDay, GDay };
  /// The letters stand for these fields in the pattern of a type.
  enum class Field : char { Year = 'Y', Month = 'M', Day = 'D', Time = 't' };

  int64_t year = 1972;  // Up to 11 digits. The year 0 is 1 BCE.
  /// The digits after the decimal point, without trailing zeros. It views the parsed text.
  std::string_view fraction;
  std::optional<int16_t> zone_minutes;
  uint8_t month = 1, day = 1, hour = 0, minute = 0, second = 0;
  Type type = Type::DateTime;

  static std::optional<Type> type_of(std::string_view datatype);
  /// 24:00:00 becomes the start of the next day.
  static std::optional<DateTime> parse(Type type, std::string_view text);
  static std::optional<DateTime> of(Term term);

  bool has(Field field) const;
  /// Since 1970, in whole seconds. A value without a zone counts as UTC.
  int64_t seconds() const;
  /// The canonical spelling.
  std::string to_string() const;
  /// "Z", "-05:00", or nothing.
  std::string zone_to_string() const;
};

/// Unordered when the types differ, or when only one has a zone and they are within 14 hours of each other.
std::partial_ordering compare(const DateTime& a, const DateTime& b);

/// In the proleptic Gregorian calendar.
int64_t days_since_1970(int64_t year, int month, int day);

}  // namespace weft::rdf::xsd
