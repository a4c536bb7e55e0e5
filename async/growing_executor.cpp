#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "async/executor.h"

namespace weft::async {
namespace {

constexpr size_t kThreadsForEachWorker = 32;
constexpr std::chrono::microseconds kPatience{500};

/// Runs short jobs on one thread a lane, for more would only take turns. While jobs wait, one more thread watches: if
/// none is taken for a while, those that run are long, and no longer count against the lanes.
class GrowingExecutor final : public Executor {
 public:
  explicit GrowingExecutor(size_t lanes) : lanes_(lanes) {}

  ~GrowingExecutor() override {
    {
      const std::scoped_lock lock(mutex_);
      is_ending_ = true;
    }
    needed_.notify_all();
    for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
  }

  void post(Job job) override {
    std::unique_lock lock(mutex_);
    if (threads_.empty()) start_thread();
    jobs_.push_back(std::move(job));
    unlock_and_call_help(lock);
  }

  size_t threads() const override { return lanes_; }

 private:
  bool needs_help() const { return !jobs_.empty() && (short_jobs_ < lanes_ || !is_watched_); }

  void unlock_and_call_help(std::unique_lock<std::mutex>& lock) {
    const bool is_needed = needs_help();
    if (is_needed && idle_threads_ == 0 && threads_.size() < lanes_ * kThreadsForEachWorker) start_thread();
    lock.unlock();
    if (is_needed) needed_.notify_one();
  }

  /// std::thread cannot be given a stack size.
  void start_thread() {
    const auto run = [](void* self) -> void* {
      static_cast<GrowingExecutor*>(self)->work();
      return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    pthread_t thread{};
    const int error = pthread_create(&thread, &attributes, run, this);
    pthread_attr_destroy(&attributes);
    if (error != 0 && threads_.empty())
      throw std::system_error(error, std::generic_category(), "cannot start a thread");
    if (error != 0) return;
    threads_.push_back(thread);
    ++idle_threads_;
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      needed_.wait(lock, [this] { return needs_help() || is_ending_; });
      if (jobs_.empty()) return;
      --idle_threads_;
      short_jobs_ < lanes_ || is_ending_ ? run_next(lock) : watch(lock);
      ++idle_threads_;
    }
  }

  void run_next(std::unique_lock<std::mutex>& lock) {
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    const uint64_t number = ++taken_;
    ++short_jobs_;
    unlock_and_call_help(lock);
    std::exchange(job, nullptr)();
    lock.lock();
    if (number > last_long_job_) --short_jobs_;
  }

  void watch(std::unique_lock<std::mutex>& lock) {
    const uint64_t taken_before = taken_;
    is_watched_ = true;
    lock.unlock();
    std::this_thread::sleep_for(kPatience);
    lock.lock();
    is_watched_ = false;
    if (taken_ != taken_before) return;
    last_long_job_ = taken_;
    short_jobs_ = 0;
  }

  size_t lanes_;
  std::mutex mutex_;
  std::condition_variable needed_;
  std::deque<Job> jobs_;
  std::vector<pthread_t> threads_;
  size_t idle_threads_ = 0;
  /// Jobs are numbered as they are taken. Those after `last_long_job_` that still run are the short ones.
  uint64_t taken_ = 0, last_long_job_ = 0;
  size_t short_jobs_ = 0;
  bool is_watched_ = false;
  bool is_ending_ = false;
};

}  // namespace

std::unique_ptr<Executor> make_growing_executor(size_t lanes) { return std::make_unique<GrowingExecutor>(lanes); }

}  // namespace weft::async
