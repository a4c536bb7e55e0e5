#include "planner/rules.h"

#include <algorithm>
#include <array>

#include "federation/suggestion.h"
#include "sparql/traversal.h"
#include "weft/error.h"

namespace weft::planner {

using namespace sparql;

namespace {

// clang-format off
constexpr auto kNames = std::to_array<std::string_view>({
    "filter_pushdown", "filter_to_values", "source_selection", "remembered_statistics", "summaries", "iri_ranges",
    "exclusive_groups", "whole_subqueries", "source_filters", "join_order", "shared_requests", "equality_join",
    "semi_join", "distinct_pushdown", "limit_pushdown", "top_k", "bulking", "early_aggregation", "symmetric_join",
    "hash_partitioning", "range_partitioning", "index_partitioning", "partial_repartitioning", "unique_keys",
    "scheme_pushdown", "broadcast", "heavy_keys"});
// clang-format on
static_assert(kNames.size() == kRuleCount);

struct Rewrite {
  Rule rule;
  PatternPtr (*apply)(const PatternPtr&);
};

constexpr std::array kRewrites = {Rewrite{Rule::FilterPushdown, filter_pushdown},
                                  Rewrite{Rule::FilterToValues, filter_to_values}};

PatternPtr apply_from_top(const PatternPtr& pattern, const Rewrite& rewrite) {
  if (pattern->as<Service>() != nullptr) return pattern;
  const PatternMap below = [&](const PatternPtr& part) { return apply_from_top(part, rewrite); };
  PatternPtr result = pattern;
  while (PatternPtr changed = rewrite.apply(result)) result = std::move(changed);
  return map_subpatterns(result, below);
}

}  // namespace

std::span<const std::string_view> rule_names() { return kNames; }

Rules::Rules(const std::vector<std::string>& names_off) {
  for (const std::string& name : names_off) {
    const auto* found = std::ranges::find(kNames, name);
    if (found != kNames.end()) {
      off_.set(found - kNames.begin());
    } else if (name == "all") {
      off_.set();
    } else {
      throw InputError("setting 'rules_off': " + federation::unknown_name("rule", name, kNames));
    }
  }
}

PatternPtr Rules::rewrite(const PatternPtr& pattern) const {
  PatternPtr result = pattern;
  for (const Rewrite& rewrite : kRewrites) {
    if (has(rewrite.rule)) result = apply_from_top(result, rewrite);
  }
  return result;
}

}  // namespace weft::planner
