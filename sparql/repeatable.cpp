#include "sparql/repeatable.h"

#include <algorithm>

#include "sparql/traversal.h"

namespace weft::sparql {
namespace {

bool makes_a_choice(const Pattern& pattern) {
  if (const auto* service = pattern.as<Service>()) return service->silent;
  if (const auto* group = pattern.as<Group>()) {
    // The others may depend on the order of the rows, if only in the last digit or the spelling.
    return std::ranges::any_of(group->aggregates,
                               [](const Aggregate& aggregate) { return aggregate.kind != Aggregate::Kind::Count; });
  }
  return pattern.as<Slice>() != nullptr || pattern.as<Reduced>() != nullptr;
}

}  // namespace

bool is_repeatable(const PatternPtr& pattern) {
  return pattern->deterministic && !any_pattern(pattern, makes_a_choice);
}

}  // namespace weft::sparql
