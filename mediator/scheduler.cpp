#include "mediator/scheduler.h"

#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <vector>

namespace weft::mediator {
namespace {

constexpr size_t kThreadsForEachWorker = 32;
/// As much as a TBB worker has, which is why these are not std::thread.
constexpr size_t kStackBytes = size_t{64} << 20;

/// Starts one more thread whenever a job would have to wait for one.
class GrowingExecutor final : public async::Executor {
 public:
  explicit GrowingExecutor(size_t lanes) : lanes_(lanes) {}

  ~GrowingExecutor() override {
    {
      const std::scoped_lock lock(mutex_);
      is_ending_ = true;
    }
    has_job_.notify_all();
    for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
  }

  void post(async::Job job) override {
    const std::scoped_lock lock(mutex_);
    if (jobs_.size() >= idle_threads_ && threads_.size() < lanes_ * kThreadsForEachWorker) start_thread();
    jobs_.push_back(std::move(job));
    has_job_.notify_one();
  }

  size_t threads() const override { return lanes_; }

 private:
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
      has_job_.wait(lock, [this] { return !jobs_.empty() || is_ending_; });
      if (jobs_.empty()) return;
      async::Job job = std::move(jobs_.front());
      jobs_.pop_front();
      --idle_threads_;
      lock.unlock();
      job();
      job = nullptr;
      lock.lock();
      ++idle_threads_;
    }
  }

  size_t lanes_;
  std::mutex mutex_;
  std::condition_variable has_job_;
  std::deque<async::Job> jobs_;
  std::vector<pthread_t> threads_;
  size_t idle_threads_ = 0;
  bool is_ending_ = false;
};

}  // namespace

Scheduler::Scheduler(async::Runtime& workers)
    : workers_(workers), plain_threads_(std::make_unique<GrowingExecutor>(workers.workers().threads())) {}

Scheduler::Lease Scheduler::lease() {
  if (are_workers_leased_.exchange(true)) return {Lease(), &plain_threads_};
  return {&workers_, [this](async::Runtime*) { are_workers_leased_ = false; }};
}

}  // namespace weft::mediator
