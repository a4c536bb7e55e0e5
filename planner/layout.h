#pragma once

#include "planner/plan.h"

namespace weft::planner {

/// From the layouts of its inputs, and its own partitioning.
Layout layout_of(const Plan& plan);

}  // namespace weft::planner
