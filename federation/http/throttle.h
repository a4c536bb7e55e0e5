#pragma once

#include <memory>
#include <mutex>

#include "async/signal.h"

namespace weft::federation {

/// Paces the requests to one source or host: how many are in flight, and how often one starts.
class Throttle : public std::enable_shared_from_this<Throttle> {
  struct Release {
    void operator()(Throttle* throttle) const;
    std::shared_ptr<Throttle> owner;  // A transfer may outlive its source by a moment.
  };

 public:
  using Permit = std::unique_ptr<Throttle, Release>;

  /// A rate of 0 sets no pace.
  Throttle(size_t most_in_flight, double requests_per_second);

  async::Task<Permit> acquire(async::Context context);
  /// Halves the requests in flight. Each one that ends then wins a little back.
  void overloaded();
  void pause_until(async::Clock::time_point time);
  async::Clock::time_point paused_until();

 private:
  std::mutex mutex_;
  async::Signal released_;
  double most_in_flight_;
  double allowed_;
  size_t in_flight_ = 0;
  async::Clock::duration interval_;
  async::Clock::time_point next_start_;
};

}  // namespace weft::federation
