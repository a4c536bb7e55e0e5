#pragma once

#include "planner/normalize.h"
#include "planner/plan.h"

namespace weft::planner {

/// For each `a = b` in a join's condition that compares the two sides, gives both a variable on which equal values
/// agree, so that the join hashes where it would test every pair. The condition must still be tested.
void hash_on_equalities(const ExprPtr& condition, PlanPtr& left, PlanPtr& right, FreshVariables& fresh);

}  // namespace weft::planner
