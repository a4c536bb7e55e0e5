#pragma once

#include <functional>
#include <stop_token>

#include "async/runtime.h"
#include "async/task.h"
#include "weft/error.h"

namespace weft::async {

/// Where a task runs and what stops it. LIMIT, ASK, a time-out, a failure elsewhere and a reader that leaves all
/// request a stop; the task then throws Cancelled from its next wait or check.
struct Context {
  Runtime* runtime = nullptr;
  std::stop_token stop;

  void throw_if_stopped() const {
    if (stop.stop_requested()) throw Cancelled();
  }
};

/// Part of a task that can be stopped alone. It also stops when its parent does.
class StopScope {
 public:
  explicit StopScope(const Context& parent)
      : context_{parent.runtime, source_.get_token()}, link_(parent.stop, Forward{source_}) {}

  const Context& context() const { return context_; }
  void stop() { std::stop_source(source_).request_stop(); }

 private:
  struct Forward {
    // On a copy, because a task that this wakes may end the scope while its callbacks are still being called.
    void operator()() const { std::stop_source(source).request_stop(); }
    std::stop_source source;
  };

  std::stop_source source_;
  Context context_;
  std::stop_callback<Forward> link_;
};

using IndexedTask = std::function<Task<>(size_t index, Context context)>;
using ContextTask = std::function<Task<>(Context context)>;

/// Runs `body` for each index below `count`, at most `at_once` at a time, and returns when none is running.
/// The first failure stops the others and is rethrown.
Task<> for_each(Context context, size_t count, size_t at_once, IndexedTask body);

/// Runs two tasks at once in `scope`. The first failure stops the scope and is rethrown.
Task<> both(StopScope& scope, ContextTask first, ContextTask second);

/// Runs `job` on the pool for blocking calls, then continues on a worker. To be interruptible, `job` registers a
/// `std::stop_callback` of its own.
Task<> blocking(Context context, Job job);

/// Starts `task` on a worker, and calls `on_end` there with its failure or null, once the task's frame is gone.
void spawn(Runtime& runtime, Task<> task, std::function<void(std::exception_ptr)> on_end);

/// Runs `task` on the workers and blocks the calling thread, which must not be one of them, until it ends.
void wait(Runtime& runtime, Task<> task);

}  // namespace weft::async
