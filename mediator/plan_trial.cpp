#include "mediator/plan_trial.h"

namespace weft::mediator {
namespace {

constexpr int kDoubtOfRoundTrip = 4;

}  // namespace

PlanTrial::PlanTrial(SourceMemory& memory, const federation::Source& source, const std::string& shape,
                     planner::Cost by_keys, planner::Cost by_ranges)
    : memory_(memory), source_(source) {
  const auto with_keys = memory.times().find(source, "keys" + shape);
  const auto with_ranges = memory.times().find(source, "ranges" + shape);
  // Members that are busy confirming make a round trip look longer than it is, so keys get the benefit of the doubt
  // once.
  const planner::Seconds round_trip = memory.round_trip() / (with_ranges ? kDoubtOfRoundTrip : 1);
  sends_keys_ = (with_keys ? with_keys->finding : by_keys.time(round_trip)) <=
                (with_ranges ? with_ranges->finding : by_ranges.time(round_trip));
  key_ = (sends_keys_ ? "keys" : "ranges") + shape;
}

void PlanTrial::finish() const {
  // One slow run does not count for much, least of all the first, for which the members compile the requests.
  const auto earlier = memory_.times().find(source_, key_);
  const std::chrono::nanoseconds time = async::Clock::now() - start_;
  memory_.times().remember(source_, key_, earlier ? std::min(time, 3 * earlier->finding) : time / 4);
}

}  // namespace weft::mediator
