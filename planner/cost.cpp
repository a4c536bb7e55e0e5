#include "planner/cost.h"

#include <algorithm>
#include <cmath>

namespace weft::planner {
namespace {

// Measured on Virtuoso.
constexpr std::chrono::duration<double, std::micro> kRowTime(4);
constexpr double kRangeWork = 75;
constexpr double kScanWork = 0.03;
constexpr double kSpellingWork = 0.375;
// Work is summed over the members, but some of it is done at the same time, whereas a wait holds up all.
constexpr double kWorkersAtOnce = 2;
// The number of keys is a guess, and the price of a wrong one grows with the square of the members beyond so many.
constexpr double kFewMembers = 20;

Cost cost_of_fetch(const op::Fetch& fetch, double rows) {
  const auto is_remote = [](const federation::Source* source) { return source->traits().is_remote(); };
  const auto requests = static_cast<double>(std::ranges::count_if(fetch.subquery.sources, is_remote));
  if (requests == 0) return {};
  // The rows that keys fetch are part of the keys' cost.
  return {requests * kRequestWork + (fetch.subquery.key_variables.empty() ? rows : 0), 1};
}

Cost cost_of_join(const op::Join& join) {
  Cost total = cost_of(*join.left);
  double rows = join.left->estimated_rows;
  size_t stage = SIZE_MAX;
  for (size_t i = 0; i < join.steps.size(); ++i) {
    const federation::KeyFlow& flow = join.steps[i]->keys;
    const Cost right = cost_of(*join.steps[i]->right);
    const bool has_keys = flow.remote && !flow.variables.empty();
    const bool shares_request = has_keys && stage != SIZE_MAX && flow.ready_at_step <= stage;
    if (has_keys && !shares_request) stage = i;
    const double caution = std::max(1.0, std::pow(static_cast<double>(flow.sources) / kFewMembers, 2));
    if (has_keys) total.work += caution * std::min(rows * flow.key_cost, flow.whole_cost);
    if (!shares_request) {
      total.work += right.work;
      total.rounds = has_keys ? total.rounds + right.rounds : std::max(total.rounds, right.rounds);
    }
    rows *= flow.selectivity;
  }
  return total;
}

}  // namespace

Cost cost_of(const Plan& plan) {
  if (const auto* fetch = plan.as<op::Fetch>()) return cost_of_fetch(*fetch, plan.estimated_rows);
  if (const auto* join = plan.as<op::Join>()) return cost_of_join(*join);
  Cost total;
  for (const PlanPtr& input : inputs(plan)) {
    const Cost part = cost_of(*input);
    total = {total.work + part.work, std::max(total.rounds, part.rounds)};
  }
  return total;
}

Seconds Cost::time(Seconds round_trip) const { return work * kRowTime / kWorkersAtOnce + rounds * round_trip; }

double work_to_confirm(const federation::IriRange& range) {
  return kRangeWork + range.rows * kScanWork + range.values * kSpellingWork;
}

}  // namespace weft::planner
