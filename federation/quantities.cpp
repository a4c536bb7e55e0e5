#include "federation/quantities.h"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cmath>
#include <optional>

#include "weft/error.h"

namespace weft::federation {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

std::optional<double> measure(std::string_view text, std::initializer_list<Unit> units) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  if (text.starts_with(' ')) text.remove_prefix(1);
  for (const Unit& unit : units) {
    const double value = number * unit.factor;
    if (error == std::errc() && boost::iequals(text, unit.name) && value >= 0 && value < 1e15) return value;
  }
  return std::nullopt;
}

}  // namespace

size_t parse_count(std::string_view text, size_t least, size_t most) {
  const std::optional<double> count = measure(text, {{"", 1}});
  if (!count || *count != std::floor(*count) || *count < static_cast<double>(least) ||
      *count > static_cast<double>(most)) {
    throw InputError(fmt::format("expected a whole number from {} to {}, not '{}'", least, most, text));
  }
  return static_cast<size_t>(*count);
}

size_t parse_size(std::string_view text) {
  constexpr double kK = 1024;
  constexpr double kM = kK * kK;
  constexpr double kG = kK * kM;
  const std::optional<double> bytes = measure(text, {{"", 1},
                                                     {"B", 1},
                                                     {"K", kK},
                                                     {"KB", kK},
                                                     {"KiB", kK},
                                                     {"M", kM},
                                                     {"MB", kM},
                                                     {"MiB", kM},
                                                     {"G", kG},
                                                     {"GB", kG},
                                                     {"GiB", kG},
                                                     {"TB", kK * kG}});
  if (!bytes) throw InputError(fmt::format("expected a size such as 256MB, not '{}'", text));
  return static_cast<size_t>(*bytes);
}

std::chrono::milliseconds parse_duration(std::string_view text) {
  constexpr double kLongest = 3650 * 864e5;  // Ten years, so that a deadline in nanoseconds cannot overflow.
  const std::optional<double> milliseconds =
      measure(text, {{"", 1e3}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"min", 6e4}, {"h", 36e5}, {"d", 864e5}});
  if (!milliseconds || *milliseconds < 1) {
    throw InputError(fmt::format("expected a time such as 500ms, 30s, 5m or 24h, not '{}'", text));
  }
  return std::chrono::milliseconds(static_cast<int64_t>(std::min(*milliseconds, kLongest)));
}

}  // namespace weft::federation
