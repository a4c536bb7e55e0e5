// What goes to which source.
#include <algorithm>

#include "planner/planner.h"
#include "sparql/traversal.h"

namespace weft::planner {

using namespace sparql;

namespace {

// Counting a join that grows by more than this is quicker here, where equal rows merge on the way, than at a source.
constexpr double kExplosiveGrowth = 1000;

bool has_member(const std::vector<Member>& members, const Member& member) {
  return std::ranges::count(members, member.source, &Member::source) > 0;
}

}  // namespace

Planner::Leaf Planner::leaf_of(const TriplePattern& triple, const Scope& scope) const {
  Leaf leaf{.triples = {triple}, .size = {.rows = 0, .keyable = triple.variables()}};
  const std::string key = pattern_key(triple);
  for (const Member& member : *scope.members) {
    const federation::Estimate* estimate = knowledge_.find(*member.origin, key);
    if (estimate != nullptr && estimate->rows == 0 && rules_.has(Rule::SourceSelection)) continue;
    leaf.members.push_back(member);
    add_matches(leaf.size, triple, *member.source, estimate);
  }
  return leaf;
}

std::vector<Planner::Leaf> Planner::leaves_of(const std::vector<TriplePattern>& triples, const Demand& demand) const {
  std::vector<Leaf> leaves;
  std::map<federation::Source*, std::vector<Leaf>> exclusive;
  for (const TriplePattern& triple : triples) {
    Leaf leaf = leaf_of(triple, demand.scope);
    const bool is_exclusive =
        leaf.members.size() == 1 && knowledge_.covers(*leaf.members[0].source) && rules_.has(Rule::ExclusiveGroups);
    (is_exclusive ? exclusive[leaf.members[0].source] : leaves).push_back(std::move(leaf));
  }
  for (const Member& member : *demand.scope.members) {
    const auto own = exclusive.find(member.source);
    if (own != exclusive.end())
      std::ranges::move(group_leaves(std::move(own->second), demand), std::back_inserter(leaves));
  }
  return leaves;
}

// Connected patterns that match at one source alone are joined there, as far as it can.
std::vector<Planner::Leaf> Planner::group_leaves(std::vector<Leaf> leaves, const Demand& demand) const {
  const federation::Source& source = *leaves.front().members.front().source;
  const auto absorb = [&](Leaf& group, const Leaf& other, bool checked) {
    if (!group.size.keyable.intersects(other.size.keyable)) return false;
    if (checked) {
      Bgp larger{group.triples};
      larger.triples.push_back(other.triples.front());
      const double fetched_rows = group.size.fetched_rows + other.size.fetched_rows;
      const bool explodes = demand.counts && joined_rows(group.size, other.size) > kExplosiveGrowth * fetched_rows;
      if (explodes || !source.evaluates(make_pattern(std::move(larger)))) return false;
    }
    group.triples.push_back(other.triples.front());
    group.size = joined(std::move(group.size), other.size);
    return true;
  };
  const auto grouped = [&](bool checked) {
    std::vector<Leaf> groups;
    std::vector<bool> taken(leaves.size());
    for (size_t first = 0; first < leaves.size(); ++first) {
      if (taken[first]) continue;
      Leaf& group = groups.emplace_back(leaves[first]);
      for (size_t before = 0; before < group.triples.size();) {
        before = group.triples.size();
        for (size_t i = first + 1; i < leaves.size(); ++i) taken[i] = taken[i] || absorb(group, leaves[i], checked);
      }
    }
    return groups;
  };

  std::vector<Leaf> groups = grouped(false);
  const auto is_acceptable = [&](const Leaf& group) {
    const bool explodes = demand.counts && group.size.rows > kExplosiveGrowth * group.size.fetched_rows;
    return group.triples.size() == 1 || (!explodes && source.evaluates(make_pattern(Bgp{group.triples})));
  };
  if (!std::ranges::all_of(groups, is_acceptable)) groups = grouped(true);
  for (Leaf& group : groups) {
    group.size.rows = std::max(group.size.rows, std::min(1.0, group.size.fetched_rows));
    group.size.fetched_rows = group.size.rows;
  }
  return groups;
}

PlanPtr Planner::plan_leaf(const Leaf& leaf, std::vector<ExprPtr> filters, const Demand& demand) const {
  return make_fetch(make_pattern(Bgp{leaf.triples}), leaf.members, std::move(filters), leaf.size, demand);
}

PlanPtr Planner::make_fetch(const PatternPtr& pattern, const std::vector<Member>& members, std::vector<ExprPtr> filters,
                            const Size& size, const Demand& demand) const {
  if (members.empty()) return empty_plan();
  const ExprPtr condition = conjunction(filters);
  const VariableSet keys = demand.keys & size.keyable;
  VariableSet variables =
      (demand.variables | keys | (condition ? condition->variables : VariableSet())) & pattern->possible;

  op::Fetch fetch;
  federation::Subquery& subquery = fetch.subquery;
  subquery.merges_duplicates = members.size() > 1;
  if (subquery.merges_duplicates && !demand.distinct) variables = pattern->possible;
  // Only a SERVICE still asks an endpoint itself once it has been split, and then in one request.
  subquery.watches_blank_nodes = members.size() > 1 || directory_.parts_of(*members.front().origin).size() == 1;
  subquery.keeps_counts = demand.counts;
  subquery.key_variables = keys.list();
  subquery.request = {.pattern = pattern, .variables = variables.list(), .distinct = demand.distinct};
  if (rules_.has(Rule::SourceFilters)) subquery.request.filters = std::move(filters);
  if (!condition && keys.empty() && rules_.has(Rule::LimitPushdown)) subquery.request.limit = demand.limit;
  for (const Member& member : members) subquery.sources.push_back(member.source);
  for (const Member& member : *demand.scope.members) {
    if (!has_member(members, member)) fetch.left_out.push_back(member.source->name());
  }

  double rows = size.rows;
  for (const Variable& key : keys) rows = std::min(rows, size.rows * demand.key_rows / size.domain(key));
  const PlanPtr plan = make_plan(std::move(fetch), rows);
  return condition && !rules_.has(Rule::SourceFilters) ? make_plan(op::Filter{plan, condition}) : plan;
}

// Empty if the pattern has no triple pattern that matches; nothing if it needs several sources, or the mediator.
std::optional<std::vector<Member>> Planner::sole_member(const PatternPtr& pattern, const Scope& scope) {
  if (const auto known = sole_members_.find(pattern); known != sole_members_.end()) return known->second;
  std::optional<std::vector<Member>> sole(std::in_place);
  const auto add = [&](const std::optional<std::vector<Member>>& more) {
    if (!sole || !more || more->size() > 1 || (!sole->empty() && !more->empty() && !has_member(*sole, more->front()))) {
      sole.reset();
    } else if (sole->empty()) {
      sole = more;
    }
  };
  const PatternMap add_part = [&](const PatternPtr& part) {
    if (sole) add(sole_member(part, scope));
    return part;
  };
  if (pattern->as<PathPattern>() || pattern->as<Graph>() || pattern->as<Service>()) sole.reset();
  if (const auto* bgp = pattern->as<Bgp>()) {
    for (const TriplePattern& triple : bgp->triples) add(leaf_of(triple, scope).members);
  }
  std::ranges::for_each(children(*pattern), add_part);
  for (const ExprPtr& expr : expressions(*pattern)) map_exists(expr, add_part);
  return sole_members_[pattern] = sole;
}

PlanPtr Planner::plan_at_one_source(const PatternPtr& pattern, const Demand& demand) {
  const bool is_plain = pattern->as<Bgp>() != nullptr || pattern->as<Values>() != nullptr;
  if (is_plain || !rules_.has(Rule::WholeSubqueries) || !demand.scope.carried().empty()) return nullptr;
  const std::optional<std::vector<Member>> sole = sole_member(pattern, demand.scope);
  if (!sole || sole->empty() || !knowledge_.covers(*sole->front().source)) return nullptr;
  const Size& size = size_of(pattern, demand.scope);
  if (!sole->front().source->evaluates(pattern)) return nullptr;
  return make_fetch(pattern, *sole, {}, size, demand);
}

}  // namespace weft::planner
