#pragma once

#include <chrono>
#include <memory>

#include "async/executor.h"

namespace weft::async {

using Clock = std::chrono::steady_clock;

/// The threads of one mediator: workers, a pool for calls that block, and timers. The last two start on first use.
class Runtime {
 public:
  /// Dropping it withdraws the job, unless that has already begun.
  using Timer = std::shared_ptr<void>;

  explicit Runtime(std::unique_ptr<Executor> workers);
  ~Runtime();

  Executor& workers() { return *workers_; }
  void post_blocking(Job job);
  [[nodiscard]] Timer call_at(Clock::time_point time, Job job);

 private:
  struct Pools;
  std::unique_ptr<Executor> workers_;
  std::unique_ptr<Pools> pools_;
};

}  // namespace weft::async
