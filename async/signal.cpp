#include "async/signal.h"

namespace weft::async {

/// Resumes one wait, once. It remembers a wake that comes before the task has suspended, and ignores late ones.
class Signal::Waker {
 public:
  explicit Waker(Executor& workers) : workers_(workers) {}

  void wake() {
    if (state_.exchange(State::Woken) == State::Suspended) workers_.post([task = task_] { task.resume(); });
  }

  bool await_ready() const { return false; }
  bool await_suspend(std::coroutine_handle<> task) {
    task_ = task;
    State running = State::Running;
    return state_.compare_exchange_strong(running, State::Suspended);
  }
  void await_resume() const {}

 private:
  enum class State { Running, Suspended, Woken };
  Executor& workers_;
  std::coroutine_handle<> task_;
  std::atomic<State> state_ = State::Running;
};

Task<> Signal::until_woken(std::shared_ptr<Waker> waker, const Context& context,
                           std::optional<Clock::time_point> deadline) {
  const Job wake = [waker] { waker->wake(); };
  const std::stop_callback<Job> on_stop(context.stop, wake);
  const Runtime::Timer timer = deadline ? context.runtime->call_at(*deadline, wake) : nullptr;
  Waker& woken = *waker;
  co_await woken;
}

Signal::Wait::Wait(Signal& signal, std::unique_lock<std::mutex>& lock, const Context& context,
                   std::optional<Clock::time_point> deadline)
    : signal_(signal),
      lock_(lock),
      context_(context),
      waker_(std::make_shared<Waker>(context.runtime->workers())),
      woken_(until_woken(waker_, context, deadline)) {
  signal.waiters_.push_back(waker_);
  lock.unlock();
}

void Signal::Wait::await_resume() {
  lock_.lock();
  std::erase(signal_.waiters_, waker_);
  woken_.await_resume();
  context_.throw_if_stopped();
}

void Signal::notify_all() {
  for (const auto& waiter : waiters_) waiter->wake();
  waiters_.clear();
}

Task<> sleep_until(Context context, Clock::time_point time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  Signal never;
  while (Clock::now() < time) co_await never.wait(lock, context, time);
}

Task<Semaphore::Permit> Semaphore::acquire(Context context) {
  std::unique_lock lock(mutex_);
  while (free_ == 0) co_await released_.wait(lock, context);
  --free_;
  co_return Permit(this);
}

void Semaphore::Release::operator()(Semaphore* semaphore) const {
  const std::scoped_lock lock(semaphore->mutex_);
  ++semaphore->free_;
  semaphore->released_.notify_all();
}

}  // namespace weft::async
