#pragma once

#include <atomic>
#include <memory>

#include "async/runtime.h"

namespace weft::mediator {

/// Keeps one query from starving another. TBB never takes a worker away from a task that computes, so only a query that
/// starts alone has its workers. Those that start beside another run on plain threads, among which the kernel shares
/// the cores. Safe from many threads.
class Scheduler {
 public:
  /// Where one query runs, for as long as it holds this.
  using Lease = std::shared_ptr<async::Runtime>;

  /// `workers` must outlive it.
  explicit Scheduler(async::Runtime& workers);

  Lease lease();

 private:
  async::Runtime& workers_;
  std::atomic<size_t> leases_ = 0;
  async::Runtime plain_threads_;
};

}  // namespace weft::mediator
