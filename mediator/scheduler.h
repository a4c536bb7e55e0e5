#pragma once

#include <atomic>
#include <memory>

#include "async/runtime.h"

namespace weft::mediator {

/// Keeps one query from starving another. TBB never takes a worker away from a task that computes, so only one query at
/// a time has its workers. Those that start beside it run on plain threads, among which the kernel shares the cores.
/// Safe from many threads.
class Scheduler {
 public:
  /// Where one query runs, for as long as it holds this.
  using Lease = std::shared_ptr<async::Runtime>;

  /// `workers` must outlive it.
  explicit Scheduler(async::Runtime& workers);

  Lease lease();

 private:
  async::Runtime& workers_;
  std::atomic<bool> are_workers_leased_ = false;
  async::Runtime plain_threads_;
};

}  // namespace weft::mediator
