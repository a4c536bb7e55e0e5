#include "federation/suggestion.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

namespace weft::federation {
namespace {

size_t edit_distance(std::string_view typed, std::string_view known) {
  std::vector<size_t> row(known.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : typed) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (std::tolower(letter) == std::tolower(known[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_name(std::string_view kind, std::string_view name, std::span<const std::string_view> known) {
  const auto nearest = std::ranges::min_element(known, {}, [&](std::string_view k) { return edit_distance(name, k); });
  std::string unknown = fmt::format("unknown {} '{}'", kind, name);
  if (nearest == known.end()) return unknown;
  if (edit_distance(name, *nearest) <= std::max<size_t>(2, std::max(name.size(), nearest->size()) / 2)) {
    return fmt::format("{}; did you mean '{}'?", unknown, *nearest);
  }
  return fmt::format("{}; use one of {}", unknown, fmt::join(known, ", "));
}

}  // namespace weft::federation
