#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "async/context.h"

namespace weft::async {

/// A condition variable for tasks: a task that waits gives up its worker.
class Signal {
 public:
  /// Releases `lock` while it waits. It may return early, so call it in a loop. Throws Cancelled on a stop.
  Task<> wait(std::unique_lock<std::mutex>& lock, const Context& context,
              std::optional<Clock::time_point> deadline = std::nullopt);
  /// Callable from any thread that holds the waiters' mutex. No waiter runs inside this call.
  void notify_all();

 private:
  class Waker;
  std::vector<std::shared_ptr<Waker>> waiters_;
};

Task<> sleep_until(Context context, Clock::time_point time);

/// Limits how many tasks do something at once.
class Semaphore {
  struct Release {
    void operator()(Semaphore* semaphore) const;
  };

 public:
  using Permit = std::unique_ptr<Semaphore, Release>;

  explicit Semaphore(size_t permits) : free_(permits) {}
  Task<Permit> acquire(Context context);

 private:
  std::mutex mutex_;
  Signal released_;
  size_t free_;
};

}  // namespace weft::async
