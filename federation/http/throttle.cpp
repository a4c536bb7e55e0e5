#include "federation/http/throttle.h"

#include <algorithm>

namespace weft::federation {

using async::Clock;

Throttle::Throttle(size_t most_in_flight, double requests_per_second)
    : most_in_flight_(static_cast<double>(most_in_flight)),
      allowed_(most_in_flight_),
      interval_(std::chrono::duration_cast<Clock::duration>(
          std::chrono::duration<double>(requests_per_second > 0 ? 1 / requests_per_second : 0))) {}

async::Task<Throttle::Permit> Throttle::acquire(async::Context context) {
  std::unique_lock lock(mutex_);
  while (true) {
    std::optional<Clock::time_point> deadline;
    if (Clock::now() < next_start_) deadline = next_start_;
    if (!deadline && static_cast<double>(in_flight_ + 1) <= allowed_) break;
    co_await released_.wait(lock, context, deadline);
  }
  ++in_flight_;
  next_start_ = Clock::now() + interval_;
  Permit permit(this, Release{shared_from_this()});
  co_return permit;
}

void Throttle::Release::operator()(Throttle* throttle) const {
  const std::scoped_lock lock(throttle->mutex_);
  --throttle->in_flight_;
  throttle->allowed_ = std::min(throttle->most_in_flight_, throttle->allowed_ + 0.25 / throttle->allowed_);
  throttle->released_.notify_all();
}

void Throttle::overloaded() {
  const std::scoped_lock lock(mutex_);
  allowed_ = std::max(1.0, std::min(allowed_, static_cast<double>(in_flight_ + 1)) / 2);
}

void Throttle::pause_until(Clock::time_point time) {
  const std::scoped_lock lock(mutex_);
  next_start_ = std::max(next_start_, time);
}

Clock::time_point Throttle::paused_until() {
  const std::scoped_lock lock(mutex_);
  return next_start_;
}

}  // namespace weft::federation
