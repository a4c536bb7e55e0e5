#pragma once

#include <chrono>

#include "federation/summary/iri_range.h"
#include "planner/plan.h"

/// Estimates of the time that endpoints take, counted in rows that they could send in it.
namespace weft::planner {

/// What one more request costs an endpoint, apart from the wait for it.
inline constexpr double kRequestWork = 45;

struct Cost {
  double work = 0;
  /// The round trips that follow one another.
  double rounds = 0;

  double time(std::chrono::nanoseconds round_trip) const;
};

Cost cost_of(const Plan& plan);
double work_to_confirm(const federation::IriRange& range);
double work_of(uint64_t requests, uint64_t received_bytes);

}  // namespace weft::planner
