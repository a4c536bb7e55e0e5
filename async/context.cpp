#include "async/context.h"

#include <algorithm>
#include <future>
#include <mutex>

namespace weft::async {
namespace {

/// A coroutine that nobody awaits; it frees itself at its end.
struct Detached {
  struct promise_type {
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

/// Suspends, and hands `schedule` the job that resumes.
template <class Schedule>
struct Handover : std::suspend_always {
  explicit Handover(Schedule schedule) : schedule(schedule) {}
  void await_suspend(std::coroutine_handle<> task) const {
    const Schedule outlives_task = schedule;
    outlives_task([task] { task.resume(); });
  }
  Schedule schedule;
};

auto on_worker(Runtime& runtime) {
  return Handover([&runtime](Job resume) { runtime.workers().post(std::move(resume)); });
}

Detached run_detached(Runtime& runtime, Task<> task, std::function<void(std::exception_ptr)> on_end) {
  co_await on_worker(runtime);
  std::exception_ptr error;
  try {
    Task<> running = std::move(task);
    co_await running;
  } catch (...) {
    error = std::current_exception();
  }
  on_end(std::move(error));
}

/// The state that the lanes of one `for_each` share.
class Lanes {
 public:
  Lanes(StopScope& scope, size_t count, const IndexedTask& body) : scope_(scope), count_(count), body_(body) {}

  Task<> run(size_t at_once) {
    for (size_t lane = 1; lane < std::min(count_, at_once); ++lane) start_another();
    co_await run_one();
    Lanes& others = *this;
    co_await others;
  }

  Task<> run_one() {
    try {
      for (size_t index = next_++; index < count_; index = next_++) {
        scope_.context().throw_if_stopped();
        co_await body_(index, scope_.context());
      }
    } catch (...) {
      std::call_once(failed_, [this] { error_ = std::current_exception(); });
      scope_.stop();
    }
  }

  void start_another() {
    ++running_;
    spawn(*scope_.context().runtime, run_one(), [this](const std::exception_ptr&) {
      if (--running_ == 0) waiter_.resume();
    });
  }

  bool await_ready() const { return false; }
  bool await_suspend(std::coroutine_handle<> waiter) {
    waiter_ = waiter;
    return --running_ != 0;
  }
  void await_resume() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  StopScope& scope_;
  size_t count_;
  const IndexedTask& body_;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> running_ = 1;
  std::coroutine_handle<> waiter_;
  std::once_flag failed_;
  std::exception_ptr error_;
};

}  // namespace

Task<> for_each(Context context, size_t count, size_t at_once, IndexedTask body) {
  StopScope scope(context);
  Lanes lanes(scope, count, body);
  co_await lanes.run(at_once);
}

Task<> both(StopScope& scope, ContextTask first, ContextTask second) {
  const IndexedTask body = [&](size_t index, Context lane) { return (index == 0 ? first : second)(std::move(lane)); };
  Lanes lanes(scope, 2, body);
  co_await lanes.run(2);
}

Task<> blocking(Context context, Job job) {
  Runtime& runtime = *context.runtime;
  Handover to_pool([&runtime](Job resume) { runtime.post_blocking(std::move(resume)); });
  co_await to_pool;
  std::exception_ptr error;
  try {
    context.throw_if_stopped();
    job();
  } catch (...) {
    error = std::current_exception();
  }
  co_await on_worker(runtime);
  if (error) std::rethrow_exception(error);
}

void spawn(Runtime& runtime, Task<> task, std::function<void(std::exception_ptr)> on_end) {
  run_detached(runtime, std::move(task), std::move(on_end));
}

void wait(Runtime& runtime, Task<> task) {
  auto ended = std::make_shared<std::promise<void>>();
  std::future<void> result = ended->get_future();
  spawn(runtime, std::move(task), [ended](const std::exception_ptr& error) {
    if (error) {
      ended->set_exception(error);
    } else {
      ended->set_value();
    }
  });
  result.get();
}

}  // namespace weft::async
