#pragma once

#include <atomic>
#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace weft::async {

template <class T>
struct TaskResult {
  void return_value(T result) { value.emplace(std::move(result)); }
  T take() { return std::move(*value); }
  std::optional<T> value;
};

template <>
struct TaskResult<void> {
  void return_void() {}
  void take() {}
};

/// A coroutine that starts when it is awaited, and may continue on another thread after any `co_await`.
///
/// g++ 12 miscompiles two things, so give them a name first: a braced aggregate or a lambda with by-value captures
/// written inside a `co_await` expression. It also mishandles `co_await` as an operand of `?:`.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : TaskResult<T> {
    struct ResumeCaller : std::suspend_always {
      void await_suspend(std::coroutine_handle<promise_type> self) const noexcept {
        const std::coroutine_handle<> caller = self.promise().caller;
        if (self.promise().one_side_arrived.exchange(true, std::memory_order_acq_rel)) caller.resume();
      }
    };

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    ResumeCaller final_suspend() noexcept { return {}; }
    void unhandled_exception() { error = std::current_exception(); }

    std::coroutine_handle<> caller;
    std::exception_ptr error;
    // Whichever comes second, the caller's suspension or the task's end, continues the caller. Unlike symmetric
    // transfer, this keeps the stack flat in builds without tail calls.
    std::atomic<bool> one_side_arrived = false;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (handle_) handle_.destroy();
  }

  bool await_ready() const noexcept { return false; }
  bool await_suspend(std::coroutine_handle<> caller) noexcept {
    promise_type& promise = handle_.promise();
    promise.caller = caller;
    handle_.resume();
    return !promise.one_side_arrived.exchange(true, std::memory_order_acq_rel);
  }
  T await_resume() {
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
    return handle_.promise().take();
  }

 private:
  explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

}  // namespace weft::async
