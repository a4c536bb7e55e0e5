#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>

namespace weft::server {

/// Lets a limited number of queries run, and a limited number wait their turn. Safe from many threads.
class Admission {
  struct Leave {
    void operator()(Admission* admission) const;
  };

 public:
  using Place = std::unique_ptr<Admission, Leave>;
  struct Load {
    size_t running = 0, queued = 0;
  };

  Admission(size_t most_running, size_t most_queued) : most_running_(most_running), most_queued_(most_queued) {}

  /// Waits for a place. Throws Refusal if the queue is full or the deadline passes, and Cancelled on a stop.
  Place enter(const std::stop_token& stop, std::chrono::steady_clock::time_point deadline);
  Load load() const;

 private:
  struct Waiter {
    std::condition_variable_any changed;
    bool has_place = false;
  };

  size_t most_running_, most_queued_;
  mutable std::mutex mutex_;
  size_t running_ = 0;
  std::list<Waiter*> queue_;
};

}  // namespace weft::server
