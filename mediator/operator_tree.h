#pragma once

#include <functional>
#include <unordered_map>

#include "execops/operators.h"
#include "planner/plan.h"
#include "weft/statistics.h"

namespace weft::mediator {

/// The operators that run one plan.
class OperatorTree {
 public:
  using MakeService = std::function<execops::OperatorPtr(const planner::op::Service&)>;

  OperatorTree(planner::PlanPtr plan, execops::Execution& execution, MakeService make_service);

  const planner::PlanPtr& plan() const { return plan_; }
  const execops::OperatorPtr& root() const { return root_; }
  OperatorStatistics statistics(bool with_requests) const;

 private:
  execops::OperatorPtr build(const planner::PlanPtr& plan);
  OperatorStatistics statistics_of(const planner::Plan& plan, bool with_requests) const;

  planner::PlanPtr plan_;
  execops::Execution& execution_;
  MakeService make_service_;
  std::unordered_map<const planner::Plan*, execops::OperatorPtr> operators_;
  execops::OperatorPtr root_;
};

}  // namespace weft::mediator
