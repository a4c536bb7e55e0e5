#pragma once

#include "mediator/source_memory.h"
#include "planner/cost.h"

namespace weft::mediator {

/// Chooses between a plan that sends keys to every member and one that confirms ranges. How many keys there will be is
/// a guess, and so is how much the members do at once, so the time of an earlier run counts for more than an estimate.
class PlanTrial {
 public:
  /// Plans with the same `source` and `shape` are taken to cost the same.
  PlanTrial(SourceMemory& memory, const federation::Source& source, const std::string& shape, planner::Cost by_keys,
            planner::Cost by_ranges);

  bool sends_keys() const { return sends_keys_; }
  /// Remembers how long the chosen plan has taken.
  void finish() const;

 private:
  SourceMemory& memory_;
  const federation::Source& source_;
  bool sends_keys_;
  std::string key_;
  async::Clock::time_point start_ = async::Clock::now();
};

}  // namespace weft::mediator
