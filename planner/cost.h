#pragma once

#include <chrono>

#include "federation/summary/iri_range.h"
#include "planner/plan.h"

/// Estimates of what a plan costs at endpoints. Work is counted in the rows that they could send in the same time.
namespace weft::planner {

/// What one more request costs an endpoint, apart from the wait for it.
inline constexpr double kRequestWork = 135;

using Seconds = std::chrono::duration<double>;

struct Cost {
  double work = 0;
  /// The round trips that follow one another.
  double rounds = 0;

  Seconds time(Seconds round_trip) const;
};

Cost cost_of(const Plan& plan);
double work_to_confirm(const federation::IriRange& range);

}  // namespace weft::planner
