#pragma once

#include <bitset>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparql/algebra.h"

namespace weft::planner {

/// Each way in which the planner saves work. None changes an answer, and `rules_off` can switch off any.
enum class Rule {
  FilterPushdown,
  FilterToValues,
  SourceSelection,
  RememberedStatistics,
  Summaries,
  IriRanges,
  ExclusiveGroups,
  WholeSubqueries,
  SourceFilters,
  JoinOrder,
  SharedRequests,
  EqualityJoin,
  SemiJoin,
  DistinctPushdown,
  LimitPushdown,
  TopK,
  Bulking,
  EarlyAggregation,
  SymmetricJoin,
  HashPartitioning,
  RangePartitioning,
  IndexPartitioning,
  PartialRepartitioning,
  UniqueKeys,
  SchemePushdown,
  Broadcast,
  HeavyKeys,
};
inline constexpr size_t kRuleCount = static_cast<size_t>(Rule::HeavyKeys) + 1;

/// In the order of Rule. A new rule goes before the last, and its name into rules.cpp.
std::span<const std::string_view> rule_names();

class Rules {
 public:
  /// Throws InputError for a name that is neither a rule's nor "all".
  explicit Rules(const std::vector<std::string>& names_off);
  bool has(Rule rule) const { return !off_[static_cast<size_t>(rule)]; }

  /// Applies the rules that rewrite the algebra, everywhere but inside a SERVICE.
  sparql::PatternPtr rewrite(const sparql::PatternPtr& pattern) const;

 private:
  std::bitset<kRuleCount> off_;
};

// The rules that rewrite the algebra. Each looks at one node, and returns null where it does not apply.
sparql::PatternPtr filter_pushdown(const sparql::PatternPtr& pattern);
sparql::PatternPtr filter_to_values(const sparql::PatternPtr& pattern);

}  // namespace weft::planner
