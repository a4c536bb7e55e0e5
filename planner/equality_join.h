#pragma once

#include "planner/normalize.h"
#include "planner/plan.h"

namespace weft::planner {

struct Equality {
  ExprPtr left, right;
  /// `=`, and not sameTerm.
  bool by_value = false;
};

/// Nothing unless `test` equates a value of the one side with a value of the other.
std::optional<Equality> equality_between(const ExprPtr& test, const VariableSet& left, const VariableSet& right);

/// For each `a = b` in a join's condition that compares the two sides, gives both variables on which equal values
/// agree, so that the join hashes where it would test every pair. The condition must still be tested.
void hash_on_equalities(const ExprPtr& condition, PlanPtr& left, PlanPtr& right, FreshVariables& fresh);

}  // namespace weft::planner
