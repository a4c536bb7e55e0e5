#include "rdf/xsd/duration.h"

#include <array>

#include "rdf/xsd/datatypes.h"
#include "rdf/xsd/date_time.h"

namespace weft::rdf::xsd {
namespace {

constexpr int64_t kSecondsInDay = 86'400;
constexpr int64_t kMaxMonths = 1'000'000'000'000;

/// XSD compares durations by adding them to the first days of these months, counted from the year 0.
constexpr std::array<int64_t, 4> kReferenceMonths = {1696 * 12 + 8, 1697 * 12 + 1, 1903 * 12 + 2, 1903 * 12 + 6};

Decimal end_from(int64_t start_month, const Duration& duration) {
  const int64_t month = start_month + duration.months;
  const int64_t in_year = (month % 12 + 12) % 12;
  const int64_t days = days_since_1970((month - in_year) / 12, static_cast<int>(in_year) + 1, 1);
  return Decimal(days * kSecondsInDay) + duration.seconds;
}

/// Consumes a number and `unit` if they come next, and returns the number times `factor`. Else zero.
Decimal take_part(std::string_view& text, char unit, int64_t factor) {
  const size_t end = text.find_first_not_of(unit == 'S' ? "0123456789." : "0123456789");
  if (end == std::string_view::npos || text[end] != unit) return {};
  const auto amount = Decimal::parse(text.substr(0, end));
  if (!amount) return {};
  text.remove_prefix(end + 1);
  return *amount * Decimal(factor);
}

std::optional<Duration> parse(std::string_view text, bool with_months, bool with_seconds) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (!text.starts_with('P') || text.ends_with('P') || text.ends_with('T')) return std::nullopt;
  text.remove_prefix(1);
  Decimal months = with_months ? take_part(text, 'Y', 12) : Decimal();
  if (with_months) months = months + take_part(text, 'M', 1);
  Decimal seconds = with_seconds ? take_part(text, 'D', kSecondsInDay) : Decimal();
  if (with_seconds && text.starts_with('T')) {
    text.remove_prefix(1);
    for (const auto& [unit, factor] : {std::pair('H', 3600), std::pair('M', 60), std::pair('S', 1)}) {
      seconds = seconds + take_part(text, unit, factor);
    }
  }
  if (!text.empty() || months > Decimal(kMaxMonths)) return std::nullopt;
  return negative ? Duration{-*months.to_int64(), -seconds} : Duration{*months.to_int64(), seconds};
}

}  // namespace

std::optional<Duration> Duration::of(Term term) {
  const std::string_view name = local_name(term.datatype());
  const bool with_months = name == "duration" || name == "yearMonthDuration";
  const bool with_seconds = name == "duration" || name == "dayTimeDuration";
  return with_months || with_seconds ? parse(term.text(), with_months, with_seconds) : std::nullopt;
}

Decimal Duration::nominal_seconds() const { return end_from(kReferenceMonths.front(), *this); }

std::partial_ordering compare(const Duration& a, const Duration& b) {
  const std::partial_ordering order = a.nominal_seconds() <=> b.nominal_seconds();
  for (const int64_t start : kReferenceMonths) {
    if (order != (end_from(start, a) <=> end_from(start, b))) return std::partial_ordering::unordered;
  }
  return order;
}

}  // namespace weft::rdf::xsd
