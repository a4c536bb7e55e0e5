// What goes to which source.
#include <algorithm>

#include "planner/locality.h"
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

/// Whether the rows are likely to be much fewer once those that are equal on `variables` are merged.
bool may_merge(const Size& size, const VariableSet& variables) {
  double different = 1;
  for (const Variable& variable : variables) different *= size.domain(variable);
  return 2 * different <= std::max(size.rows, size.fetched_rows) || variables.empty();
}

/// The Bgp beneath any number of filters and OPTIONALs, or null.
const Bgp* required_triples(const Pattern& pattern) {
  if (const auto* filter = pattern.as<Filter>()) return required_triples(*filter->input);
  const auto* join = pattern.as<LeftJoin>();
  return join != nullptr ? required_triples(*join->left) : pattern.as<Bgp>();
}

std::vector<std::shared_ptr<const federation::ValueSet>> key_values(const std::vector<TriplePattern>& triples,
                                                                    const VariableSet& keys,
                                                                    const federation::Source& source,
                                                                    const Knowledge& knowledge) {
  std::vector<std::shared_ptr<const federation::ValueSet>> sets(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    for (const TriplePattern& triple : triples) {
      if (!sets[i]) sets[i] = knowledge.values_of(source, triple, keys.list()[i]);
    }
  }
  return sets;
}

}  // namespace

Planner::Leaf Planner::leaf_of(const TriplePattern& triple, const std::vector<Member>& members) const {
  Leaf leaf{.triples = {triple}, .size = {.rows = 0, .keyable = triple.variables()}};
  const std::string key = pattern_key(triple);
  for (const Member& member : members) {
    const federation::Estimate* estimate = knowledge_.find(*member.origin, key);
    if (estimate != nullptr && estimate->rows == 0 && rules_.has(Rule::SourceSelection)) continue;
    leaf.members.push_back(member);
    add_matches(leaf.size, triple, *member.source, estimate);
  }
  return leaf;
}

std::vector<Planner::Leaf> Planner::single_leaves(const std::vector<TriplePattern>& triples, const Scope& scope,
                                                  VariableSet& local) const {
  std::vector<Leaf> leaves;
  leaves.reserve(triples.size());
  for (const TriplePattern& triple : triples) leaves.push_back(leaf_of(triple, *scope.members));
  if (!knowledge_.knows_values()) return leaves;

  std::vector<Placement> placements;
  for (size_t i = 0; i < triples.size(); ++i) placements.push_back({&triples[i], leaves[i].members});
  local = narrow_by_values(placements, knowledge_);
  for (size_t i = 0; i < triples.size(); ++i) {
    if (placements[i].members.size() < leaves[i].members.size()) leaves[i] = leaf_of(triples[i], placements[i].members);
    leaves[i].is_disjoint = leaves[i].size.routes_keys = local.intersects(leaves[i].size.keyable);
  }
  return leaves;
}

std::vector<Planner::Leaf> Planner::leaves_of(const std::vector<TriplePattern>& triples, const Demand& demand) const {
  VariableSet local;
  std::vector<Leaf> leaves = single_leaves(triples, demand.scope, local);
  return rules_.has(Rule::ExclusiveGroups) ? group_leaves(leaves, local, demand) : leaves;
}

// Patterns are joined at the source, as far as it can, where all their matches that can join lie in the same one: they
// match there alone, or share a local variable.
std::vector<Planner::Leaf> Planner::group_leaves(const std::vector<Leaf>& leaves, const VariableSet& local,
                                                 const Demand& demand) const {
  const auto can_meet = [&](const Leaf& group, const Leaf& other) {
    const bool exclusive =
        group.members.size() == 1 && other.members.size() == 1 && has_member(group.members, other.members[0]);
    return exclusive ? group.size.keyable.intersects(other.size.keyable)
                     : local.intersects(group.size.keyable & other.size.keyable);
  };
  const auto merged = [](Leaf group, const Leaf& other) {
    group.triples.push_back(other.triples.front());
    std::erase_if(group.members, [&](const Member& member) { return !has_member(other.members, member); });
    group.size = joined(std::move(group.size), other.size);
    group.is_disjoint |= other.is_disjoint;
    return group;
  };
  const auto is_acceptable = [&](const Leaf& group) {
    if (group.triples.size() == 1) return true;
    if (demand.counts && group.size.rows > kExplosiveGrowth * group.size.fetched_rows) return false;
    const PatternPtr bgp = make_pattern(Bgp{group.triples});
    return std::ranges::all_of(group.members, [&](const Member& member) {
      return knowledge_.covers(*member.source) && member.source->evaluates(bgp);
    });
  };
  const auto grouped = [&](bool checked) {
    std::vector<Leaf> groups;
    std::vector<bool> taken(leaves.size());
    for (size_t first = 0; first < leaves.size(); ++first) {
      if (taken[first]) continue;
      Leaf& group = groups.emplace_back(leaves[first]);
      for (size_t before = 0; before < group.triples.size();) {
        before = group.triples.size();
        for (size_t i = first + 1; i < leaves.size(); ++i) {
          if (taken[i] || !can_meet(group, leaves[i]) || (checked && !is_acceptable(merged(group, leaves[i]))))
            continue;
          group = merged(std::move(group), leaves[i]);
          taken[i] = true;
        }
      }
    }
    return groups;
  };

  std::vector<Leaf> groups = grouped(false);
  if (!std::ranges::all_of(groups, is_acceptable)) groups = grouped(true);
  for (Leaf& group : groups) {
    group.size.fetched_rows = group.size.rows = std::max(group.size.rows, std::min(1.0, group.size.fetched_rows));
    group.size.sources = group.members.size();
  }
  return groups;
}

PlanPtr Planner::plan_leaf(const Leaf& leaf, std::vector<ExprPtr> filters, const Demand& demand) const {
  return make_fetch(make_pattern(Bgp{leaf.triples}), leaf, std::move(filters), demand);
}

PlanPtr Planner::make_fetch(const PatternPtr& pattern, const Leaf& leaf, std::vector<ExprPtr> filters,
                            const Demand& demand) const {
  const std::vector<Member>& members = leaf.members;
  if (members.empty()) return empty_plan();
  const ExprPtr condition = conjunction(filters);
  const VariableSet keys = demand.keys & leaf.size.keyable;
  VariableSet variables =
      (demand.variables | keys | (condition ? condition->variables : VariableSet())) & pattern->possible;

  op::Fetch fetch;
  federation::Subquery& subquery = fetch.subquery;
  subquery.merges_duplicates = members.size() > 1 && !leaf.is_disjoint;
  if (subquery.merges_duplicates && !demand.distinct) variables = pattern->possible;
  // Only a SERVICE still asks an endpoint itself once it has been split, and then in one request.
  subquery.watches_blank_nodes = members.size() > 1 || directory_.parts_of(*members.front().origin).size() == 1;
  subquery.key_variables = keys.list();
  subquery.request = {.pattern = pattern,
                      .variables = variables.list(),
                      .distinct = demand.distinct,
                      .counts = demand.counts && may_merge(leaf.size, variables),
                      .expected_rows = leaf.size.rows * selectivity(condition) / static_cast<double>(members.size())};
  if (leaf.triples.empty()) subquery.request.expected_rows = 0;
  if (rules_.has(Rule::SourceFilters)) subquery.request.filters = std::move(filters);
  if (!condition && keys.empty() && rules_.has(Rule::LimitPushdown)) subquery.request.limit = demand.limit;
  for (const Member& member : members) {
    subquery.sources.push_back(member.source);
    if (knowledge_.knows_values())
      subquery.key_values.push_back(key_values(leaf.triples, keys, *member.origin, knowledge_));
  }
  for (const Member& member : *demand.scope.members) {
    if (!has_member(members, member))
      fetch.left_out.push_back({member.source->name(), knowledge_.has_summary(*member.origin)});
  }

  double rows = leaf.size.rows;
  for (const Variable& key : keys) rows = std::min(rows, leaf.size.rows * demand.key_rows / leaf.size.domain(key));
  const PlanPtr plan = make_plan(std::move(fetch), rows);
  return condition && !rules_.has(Rule::SourceFilters) ? make_plan(op::Filter{plan, condition}) : plan;
}

// The first rows of a union are among the first rows of its parts.
PlanPtr Planner::first_rows_of_each(const PlanPtr& fetch, const std::vector<OrderKey>& keys, uint64_t rows) {
  if (fetch->as<op::Fetch>() == nullptr) return nullptr;
  op::Fetch first = *fetch->as<op::Fetch>();
  federation::Request& request = first.subquery.request;
  // The source's data must be all that decides the order, and not by a variable that a sub-select hides.
  const auto is_decided_here = [&](const OrderKey& key) {
    return key.value->has_exists || !fetch->possible.includes(key.value->variables & request.pattern->possible);
  };
  if (std::ranges::any_of(keys, is_decided_here)) return nullptr;
  if (request.pattern->as<Bgp>() == nullptr || !first.subquery.key_variables.empty()) return nullptr;
  PatternPtr pattern = request.pattern;
  if (const ExprPtr condition = conjunction(request.filters)) pattern = make_pattern(Filter{pattern, condition});
  pattern =
      make_pattern(Slice{make_pattern(Project{make_pattern(OrderBy{pattern, keys}), request.variables}), 0, rows});
  const auto evaluates = [&](const federation::Source* source) { return source->evaluates(pattern); };
  // A wrapper may drop rows after its source has picked the first.
  const auto wraps = [](const federation::Source* source) { return source->wrapped() != nullptr; };
  if (std::ranges::all_of(first.subquery.sources, evaluates)) {
    request = {.pattern = pattern, .variables = request.variables};
  } else if (std::ranges::none_of(first.subquery.sources, wraps)) {
    request.first = {keys.front(), rows};
  } else {
    return nullptr;
  }
  const auto most_rows = static_cast<double>(rows * first.subquery.sources.size());
  return make_plan(std::move(first), std::min(fetch->estimated_rows, most_rows));
}

PlanPtr Planner::with_optional_at_each(const PlanPtr& left, const LeftJoin& join, const Demand& demand) const {
  const Bgp* required = required_triples(*join.left);
  const auto* optional = join.right->as<Bgp>();
  if (left->as<op::Fetch>() == nullptr || required == nullptr || required->triples.empty() || optional == nullptr ||
      !demand.scope.carried().empty() || !rules_.has(Rule::WholeSubqueries))
    return nullptr;
  op::Fetch fetch = *left->as<op::Fetch>();
  federation::Request& request = fetch.subquery.request;
  request.pattern = make_pattern(LeftJoin{request.pattern, join.right, join.condition});
  const auto evaluates = [&](const federation::Source* source) { return source->evaluates(request.pattern); };
  // The filters were meant for the left side alone.
  const auto reads_right = [&](const ExprPtr& test) { return !left->certain.includes(test->variables); };
  if (fetch.subquery.merges_duplicates || !request.pattern->deterministic ||
      std::ranges::any_of(request.filters, reads_right) || !std::ranges::all_of(fetch.subquery.sources, evaluates))
    return nullptr;

  std::vector<TriplePattern> both = required->triples;
  both.insert(both.end(), optional->triples.begin(), optional->triples.end());
  const std::vector<Leaf> together = leaves_of(both, demand);
  if (together.size() != 1 || together[0].members.empty()) return nullptr;
  request.variables = ((demand.variables & join.right->possible) | VariableSet(request.variables)).list();
  return make_plan(std::move(fetch), left->estimated_rows);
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
  const auto add_part = [&](const PatternPtr& part) {
    if (sole) add(sole_member(part, scope));
  };
  if (pattern->as<Graph>() || pattern->as<Service>()) sole.reset();
  if (const auto* path = pattern->as<PathPattern>()) {
    // A path names no graph, and between two variables its empty walks would match the nodes of every source.
    const bool is_anchored = path->subject.term() != nullptr || path->object.term() != nullptr;
    if (!is_anchored || scope.graph.dataset != nullptr || scope.graph.name) sole.reset();
    if (sole) add_part(path_step(path->path, fresh_.next(), fresh_.next(), scope));
  }
  if (const auto* bgp = pattern->as<Bgp>()) {
    for (const TriplePattern& triple : bgp->triples) add(leaf_of(triple, *scope.members).members);
  }
  std::ranges::for_each(subpatterns(*pattern), add_part);
  return sole_members_[pattern] = sole;
}

PlanPtr Planner::plan_at_one_source(const PatternPtr& pattern, const Demand& demand) {
  // A request names the variables that it wants anyway.
  const bool is_plain = pattern->as<Bgp>() || pattern->as<Values>() || pattern->as<Project>();
  if (is_plain || !rules_.has(Rule::WholeSubqueries) || !demand.scope.carried().empty()) return nullptr;
  const std::optional<std::vector<Member>> sole = sole_member(pattern, demand.scope);
  if (!sole || sole->empty() || !knowledge_.covers(*sole->front().source)) return nullptr;
  const Size& size = size_of(pattern, demand.scope);
  if (!sole->front().source->evaluates(pattern)) return nullptr;
  return make_fetch(pattern, {{}, *sole, size}, {}, demand);
}

}  // namespace weft::planner
