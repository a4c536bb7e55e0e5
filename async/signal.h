#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "async/context.h"

namespace weft::async {

/// A condition variable for tasks: a task that waits gives up its worker.
class Signal {
  class Waker;

 public:
  /// Takes the lock again on the thread where the waiting task goes on, which may not be the one that woke it.
  class [[nodiscard]] Wait {
   public:
    Wait(Signal& signal, std::unique_lock<std::mutex>& lock, const Context& context,
         std::optional<Clock::time_point> deadline);
    bool await_ready() const { return false; }
    bool await_suspend(std::coroutine_handle<> task) { return woken_.await_suspend(task); }
    void await_resume();

   private:
    Signal& signal_;
    std::unique_lock<std::mutex>& lock_;
    const Context& context_;
    std::shared_ptr<Waker> waker_;
    Task<> woken_;
  };

  /// Releases `lock` while it waits. It may return early, so call it in a loop. Throws Cancelled on a stop.
  Wait wait(std::unique_lock<std::mutex>& lock, const Context& context,
            std::optional<Clock::time_point> deadline = std::nullopt) {
    return {*this, lock, context, deadline};
  }
  /// Callable from any thread that holds the waiters' mutex. No waiter runs inside this call.
  void notify_all();

 private:
  static Task<> until_woken(std::shared_ptr<Waker> waker, const Context& context,
                            std::optional<Clock::time_point> deadline);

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
