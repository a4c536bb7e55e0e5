#pragma once

#include "planner/plan.h"
#include "planner/rules.h"

namespace weft::planner {

/// The same plan, with a layout for each node and a partitioning for each that holds rows.
PlanPtr partitioned(const PlanPtr& plan, const Rules& rules);

}  // namespace weft::planner
