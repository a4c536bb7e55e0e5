// Aggregates one side of a join before it is joined, so that fewer rows are fetched and joined.
#include <algorithm>

#include "planner/planner.h"
#include "sparql/traversal.h"

namespace weft::planner {

using namespace sparql;

namespace {

constexpr double kLeastRowsInGroup = 2;

bool is_plain(const ExprPtr& expr) { return !expr || (expr->deterministic && !expr->has_exists); }

bool can_be_split(const Aggregate& aggregate) {
  return !aggregate.distinct && aggregate.kind != Aggregate::Kind::GroupConcat && is_plain(aggregate.argument);
}

/// The filters and assignments between a grouping and its join, from the top.
std::vector<PatternPtr> steps_above_join(PatternPtr& pattern) {
  std::vector<PatternPtr> steps;
  while ((pattern->as<Filter>() || pattern->as<Extend>()) && is_plain(expressions(*pattern).front()))
    steps.push_back(std::exchange(pattern, children(*pattern).front()));
  return steps;
}

/// Aggregates in two stages, and what is computed from the second.
struct Stages {
  Stages(const std::vector<Aggregate>& aggregates, FreshVariables& fresh) {
    using enum Aggregate::Kind;
    const auto add = [&](Aggregate::Kind kind, const ExprPtr& argument, const Variable& result) {
      first.push_back({fresh.next(), kind, argument});
      second.push_back({result, kind == Count ? Sum : kind, make_expr(first.back().result)});
      return make_expr(result);
    };
    for (const Aggregate& aggregate : aggregates) {
      if (aggregate.kind != Avg) {
        add(aggregate.kind, aggregate.argument, aggregate.result);
        continue;
      }
      const ExprPtr sum = add(Sum, aggregate.argument, fresh.next());
      const ExprPtr count = add(Count, nullptr, fresh.next());
      // The average of no rows is their sum, 0.
      averages.emplace_back(aggregate.result,
                            make_call(Function::If, {count, make_call(Function::Divide, {sum, count}), sum}));
    }
  }

  std::vector<Aggregate> first, second;
  std::vector<std::pair<Variable, ExprPtr>> averages;
};

/// One side of a join, with the conditions that it alone decides, and all the rest.
struct Split {
  Split(const std::vector<TriplePattern>& own, std::vector<TriplePattern> triples, std::vector<PatternPtr> others,
        const std::vector<PatternPtr>& steps)
      : side(make_pattern(Bgp{own})), rest(std::move(others)) {
    std::erase_if(triples, [&](const TriplePattern& triple) { return std::ranges::count(own, triple) > 0; });
    if (!triples.empty()) rest.push_back(make_pattern(Bgp{std::move(triples)}));
    for (const PatternPtr& operand : rest) needed |= operand->mentioned;
    std::vector<ExprPtr> inside;
    for (const PatternPtr& step : steps) {
      const ExprPtr expr = expressions(*step).front();
      if (step->as<Filter>() != nullptr) {
        for (const ExprPtr& test : conjuncts(expr)) {
          if (side->certain.includes(test->variables)) {
            inside.push_back(test);
          } else {
            above.push_back(make_pattern(Filter{side, test}));
            needed |= test->variables;
          }
        }
      } else {
        above.push_back(step);
        needed |= expr->variables;
      }
    }
    if (!inside.empty()) side = make_pattern(Filter{side, conjunction(inside)});
  }

  PatternPtr joined_with(PatternPtr aggregated) const {
    Join join{rest};
    join.operands.push_back(std::move(aggregated));
    PatternPtr result = make_pattern(std::move(join));
    for (size_t i = above.size(); i-- > 0;) result = map_children(above[i], [&](const PatternPtr&) { return result; });
    return result;
  }

  PatternPtr side;
  std::vector<PatternPtr> rest;
  /// Filters and assignments, from the top, whose inputs are still to be replaced.
  std::vector<PatternPtr> above;
  /// What those and the rest read.
  VariableSet needed;
};

}  // namespace

PatternPtr Planner::aggregated_early(const Group& group, const Demand& demand) {
  std::vector<Aggregate> aggregates = group.aggregates;
  std::erase_if(aggregates, [&](const Aggregate& aggregate) { return !demand.variables.contains(aggregate.result); });
  if (!rules_.has(Rule::EarlyAggregation) || !demand.scope.carried().empty() || aggregates.empty() ||
      !std::ranges::all_of(aggregates, can_be_split))
    return nullptr;
  VariableSet arguments;
  for (const Aggregate& aggregate : aggregates)
    arguments |= aggregate.argument ? aggregate.argument->variables : VariableSet();

  PatternPtr join = group.input;
  const std::vector<PatternPtr> steps = steps_above_join(join);
  std::vector<TriplePattern> triples;
  std::vector<PatternPtr> others;
  flatten(join, triples, others);
  std::vector<Leaf> leaves = leaves_of(triples, demand);
  if (leaves.size() + others.size() < 2) return nullptr;
  // Without arguments, counts do as much for all but a source that can aggregate.
  std::erase_if(leaves, [&](const Leaf& leaf) {
    return !leaf.size.keyable.includes(arguments) || leaf.members.empty() ||
           (arguments.empty() && leaf.members.size() > 1);
  });
  if (leaves.empty()) return nullptr;
  const Leaf& largest = *std::ranges::max_element(leaves, {}, [](const Leaf& leaf) { return leaf.size.rows; });

  const Split split(largest.triples, triples, others, steps);
  const VariableSet keys = largest.size.keyable & (split.needed | VariableSet(group.keys));
  double groups = 1;
  for (const Variable& key : keys) groups *= largest.size.domain(key);
  if (keys.empty() || groups * kLeastRowsInGroup > largest.size.rows) return nullptr;
  const Stages stages(aggregates, fresh_);
  const PatternPtr partial = make_pattern(Group{split.side, keys.list(), stages.first});
  if (arguments.empty() && !plan_at_one_source(partial, Demand::of_all(demand.scope, partial->possible)))
    return nullptr;

  PatternPtr result = make_pattern(Group{split.joined_with(partial), group.keys, stages.second});
  for (const auto& [variable, value] : stages.averages) result = make_pattern(Extend{result, variable, value});
  return result;
}

}  // namespace weft::planner
