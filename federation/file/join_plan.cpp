#include "federation/file/join_plan.h"

#include <algorithm>
#include <map>

#include "federation/file/id_pattern.h"

namespace weft::federation {
namespace {

class JoinPlanner {
 public:
  JoinPlanner(const QuadStore& store, const Request& request) : store_(store), request_(request) {}

  JoinPlan plan() && {
    std::vector<IdPattern> patterns;
    for (const auto& triple : std::get<sparql::Bgp>(request_.pattern->op).triples)
      patterns.emplace_back(store_, triple);
    if (std::ranges::any_of(patterns, &IdPattern::has_unknown_constant)) return {.seed_count = 0};
    if (request_.keys) seed_from(*request_.keys);
    add_steps(patterns);
    for (const rdf::Variable& variable : request_.variables) {
      const Bound bound = bound_.contains(variable) ? bound_[variable] : Bound();
      plan_.outputs.push_back(bound.target);
      plan_.output_depth = std::max(plan_.output_depth, bound.depth);
    }
    return std::move(plan_);
  }

 private:
  struct Bound {
    JoinPlan::Register target = JoinPlan::kUnbound;
    size_t depth = 0;  // How many steps it takes to bind it.
  };
  /// Cross products come last, unless they cannot multiply the rows.
  using Cost = std::pair<bool, double>;

  JoinPlan::Register new_register(TermId initial) {
    plan_.initial_registers.push_back(initial);
    return plan_.initial_registers.size() - 1;
  }

  void seed_from(const rdf::Batch& keys) {
    for (const rdf::Variable& variable : keys.variables) {
      plan_.seed_registers.push_back(new_register(kNoTerm));
      bound_[variable] = {plan_.seed_registers.back()};
    }
    plan_.seed_count = 0;
    std::vector<TermId> ids(keys.columns.size());
    for (size_t row = 0; row < keys.rows; ++row) {
      for (size_t i = 0; i < ids.size(); ++i) ids[i] = store_.dictionary.find(keys.columns[i][row]);
      if (std::ranges::find(ids, kNoTerm) != ids.end()) continue;
      plan_.seeds.insert(plan_.seeds.end(), ids.begin(), ids.end());
      ++plan_.seed_count;
    }
  }

  Positions given(const IdPattern& pattern) const {
    Positions positions;
    for (const Position position : kPositions) {
      positions[position] = pattern.variable(position) != nullptr && bound_.contains(*pattern.variable(position));
    }
    return positions;
  }

  Cost cost(const IdPattern& pattern) const {
    const Positions positions = given(pattern);
    const double fan_out = pattern.fan_out(positions);
    return {positions.none() && fan_out > 1, fan_out};
  }

  /// Greedily takes the pattern that multiplies the rows least.
  void add_steps(std::vector<IdPattern>& patterns) {
    auto rows = static_cast<double>(plan_.seed_count);
    std::vector<Cost> costs;
    while (!patterns.empty()) {
      costs.clear();
      for (const IdPattern& pattern : patterns) costs.push_back(cost(pattern));
      const auto cheapest = std::ranges::min_element(costs) - costs.begin();
      plan_.work += rows;
      rows *= costs[cheapest].second;
      plan_.work += rows;
      add_step(patterns[cheapest]);
      patterns.erase(patterns.begin() + cheapest);
    }
  }

  void add_step(const IdPattern& pattern) {
    JoinPlan::Step& step = plan_.steps.emplace_back();
    Positions known = given(pattern);
    for (const Position position : kPositions) {
      const rdf::Variable* variable = pattern.variable(position);
      if (pattern.constants()[position] != kNoTerm) {
        step.key[position] = new_register(pattern.constants()[position]);
        known.set(position);
      } else if (known[position]) {
        step.key[position] = bound_[*variable].target;
      } else if (pattern.first_occurrence(position) != position) {
        step.checks.push_back({position, bound_[*variable].target});
      } else if (variable != nullptr) {
        step.writes.push_back({position, new_register(kNoTerm)});
        bound_[*variable] = {step.writes.back().target, plan_.steps.size()};
      }
    }
    step.index = &pattern.table().index_for(known);
    step.key_length = known.count();
  }

  const QuadStore& store_;
  const Request& request_;
  JoinPlan plan_;
  std::map<std::string_view, Bound> bound_;
};

}  // namespace

std::span<const IdQuad> JoinPlan::matches(size_t step, std::span<const TermId> registers) const {
  const std::array<Register, 4>& key = steps[step].key;
  return steps[step].index->find({registers[key[0]], registers[key[1]], registers[key[2]], registers[key[3]]},
                                 steps[step].key_length);
}

JoinPlan plan_join(const QuadStore& store, const Request& request) { return JoinPlanner(store, request).plan(); }

}  // namespace weft::federation
