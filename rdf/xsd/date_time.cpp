#include "rdf/xsd/date_time.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "rdf/xsd/datatypes.h"

namespace weft::rdf::xsd {
namespace {

struct Layout {
  std::string_view name, pattern;
};

// Indexed by DateTime::Type.
constexpr std::array<Layout, 8> kLayouts = {{{"dateTime", "Y-M-DTt"},
                                             {"date", "Y-M-D"},
                                             {"time", "t"},
                                             {"gYear", "Y"},
                                             {"gYearMonth", "Y-M"},
                                             {"gMonth", "--M"},
                                             {"gMonthDay", "--M-D"},
                                             {"gDay", "---D"}}};

constexpr int kMaxZoneMinutes = 14 * 60;
constexpr size_t kMaxYearDigits = 11;
// The calendar repeats after 400 years, which carries std::chrono's short years over any range.
constexpr int64_t kCycleYears = 400;
constexpr int64_t kCycleDays = 146'097;

std::string_view pattern_of(DateTime::Type type) { return kLayouts[static_cast<size_t>(type)].pattern; }

std::chrono::year_month_day in_cycle(int64_t year, int month, int day) {
  return std::chrono::year(static_cast<int>(year % kCycleYears)) / month / day;
}

bool day_exists(const DateTime& value) { return in_cycle(value.year, value.month, value.day).ok(); }

void move_to_next_day(DateTime& value) {
  ++value.day;
  if (day_exists(value)) return;
  value.day = 1;
  if (value.month == 12) ++value.year;
  value.month = value.month % 12 + 1;
}

/// Each method consumes its part of the text, and says whether it was valid.
class Reader {
 public:
  Reader(std::string_view text, DateTime& value) : rest_(text), value_(value) {}

  bool part(char letter) {
    switch (letter) {
      case 'Y': return year();
      case 'M': return two_digits(value_.month, 12);
      case 'D': return two_digits(value_.day, 31);
      case 't': return time();
      default: return accept(letter);
    }
  }

  bool zone_and_end() {
    if (rest_.empty()) return true;
    value_.zone_minutes = 0;
    if (rest_ == "Z") return true;
    const bool negative = accept('-');
    uint8_t hours = 0;
    uint8_t minutes = 0;
    if (!((negative || accept('+')) && two_digits(hours, 14) && accept(':') && two_digits(minutes, 59))) return false;
    value_.zone_minutes = (hours * 60 + minutes) * (negative ? -1 : 1);
    return rest_.empty() && hours * 60 + minutes <= kMaxZoneMinutes;
  }

 private:
  bool accept(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view digits() {
    const std::string_view run(rest_.begin(), std::ranges::find_if(rest_, [](char c) { return c < '0' || c > '9'; }));
    rest_.remove_prefix(run.size());
    return run;
  }

  bool two_digits(uint8_t& field, int max) {
    const std::string_view run = digits();
    if (run.size() != 2) return false;
    field = (run[0] - '0') * 10 + (run[1] - '0');
    return field <= max;
  }

  bool year() {
    const bool negative = accept('-');
    const std::string_view run = digits();
    if (run.size() < 4 || run.size() > kMaxYearDigits || (run.size() > 4 && run[0] == '0')) return false;
    value_.year = 0;
    for (const char digit : run) value_.year = value_.year * 10 + (negative ? '0' - digit : digit - '0');
    return true;
  }

  bool time() {
    if (!(two_digits(value_.hour, 24) && accept(':') && two_digits(value_.minute, 59) && accept(':') &&
          two_digits(value_.second, 59))) {
      return false;
    }
    if (accept('.')) {
      value_.fraction = digits();
      if (value_.fraction.empty()) return false;
      while (value_.fraction.ends_with('0')) value_.fraction.remove_suffix(1);
    }
    return value_.hour < 24 || (value_.minute == 0 && value_.second == 0 && value_.fraction.empty());
  }

  std::string_view rest_;
  DateTime& value_;
};

void append_part(std::string& text, const DateTime& value, char letter) {
  const auto append_two_digits = [&](int number) {
    text.append({static_cast<char>('0' + number / 10), static_cast<char>('0' + number % 10)});
  };
  switch (letter) {
    case 'Y': text += fmt::format(FMT_COMPILE("{}{:04}"), value.year < 0 ? "-" : "", std::abs(value.year)); return;
    case 'M': return append_two_digits(value.month);
    case 'D': return append_two_digits(value.day);
    case 't':
      append_two_digits(value.hour);
      text += ':';
      append_two_digits(value.minute);
      text += ':';
      append_two_digits(value.second);
      if (!value.fraction.empty()) text.append(".").append(value.fraction);
      return;
    default: text += letter;
  }
}

}  // namespace

int64_t days_since_1970(int64_t year, int month, int day) {
  return std::chrono::sys_days(in_cycle(year, month, day)).time_since_epoch().count() + year / kCycleYears * kCycleDays;
}

std::optional<DateTime::Type> DateTime::type_of(std::string_view datatype) {
  const auto* found = std::ranges::find(kLayouts, local_name(datatype), &Layout::name);
  return found == kLayouts.end() ? std::nullopt : std::optional(static_cast<Type>(found - kLayouts.begin()));
}

std::optional<DateTime> DateTime::parse(Type type, std::string_view text) {
  DateTime value{.type = type};
  Reader reader(text, value);
  for (const char letter : pattern_of(type)) {
    if (!reader.part(letter)) return std::nullopt;
  }
  if (!reader.zone_and_end() || !day_exists(value)) return std::nullopt;
  if (value.hour == 24 && type == Type::DateTime) move_to_next_day(value);
  value.hour %= 24;
  return value;
}

std::optional<DateTime> DateTime::of(Term term) {
  if (term.type() == TermType::DateTime) return parse(Type::DateTime, term.text());
  if (term.type() == TermType::Date) return parse(Type::Date, term.text());
  if (term.type() != TermType::OtherLiteral) return std::nullopt;
  if (local_name(term.datatype()) == "dateTimeStamp") {
    const auto value = parse(Type::DateTime, term.text());
    return value && value->zone_minutes ? value : std::nullopt;
  }
  const auto type = type_of(term.datatype());
  return type ? parse(*type, term.text()) : std::nullopt;
}

bool DateTime::has(Field field) const {
  return pattern_of(type).find(static_cast<char>(field)) != std::string_view::npos;
}

int64_t DateTime::seconds() const {
  return ((days_since_1970(year, month, day) * 24 + hour) * 60 + minute - zone_minutes.value_or(0)) * 60 + second;
}

std::string DateTime::to_string() const {
  std::string text;
  for (const char letter : pattern_of(type)) append_part(text, *this, letter);
  return text + zone_to_string();
}

std::string DateTime::zone_to_string() const {
  if (!zone_minutes) return "";
  const int minutes = std::abs(*zone_minutes);
  return minutes == 0 ? "Z" : fmt::format("{}{:02}:{:02}", *zone_minutes < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

std::partial_ordering compare(const DateTime& a, const DateTime& b) {
  if (a.type != b.type) return std::partial_ordering::unordered;
  const int64_t gap = a.seconds() - b.seconds();
  const auto shifted = [&](int64_t shift) { return gap + shift != 0 ? gap + shift <=> 0 : a.fraction <=> b.fraction; };
  if (a.zone_minutes.has_value() == b.zone_minutes.has_value()) return shifted(0);
  const std::partial_ordering earliest = shifted(-kMaxZoneMinutes * 60);
  return earliest == shifted(kMaxZoneMinutes * 60) ? earliest : std::partial_ordering::unordered;
}

}  // namespace weft::rdf::xsd
