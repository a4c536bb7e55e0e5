#include "async/runtime.h"

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <mutex>
#include <optional>

namespace weft::async {
namespace {

constexpr size_t kBlockingThreads = 16;

class ThreadExecutor final : public Executor {
 public:
  explicit ThreadExecutor(size_t threads) : threads_(threads) {}

  void post(Job job) override { boost::asio::post(pool(), std::move(job)); }
  size_t threads() const override { return threads_; }
  boost::asio::thread_pool& pool() {
    std::call_once(started_, [this] { pool_.emplace(threads_); });
    return *pool_;
  }

 private:
  size_t threads_;
  std::once_flag started_;
  std::optional<boost::asio::thread_pool> pool_;
};

}  // namespace

std::unique_ptr<Executor> make_thread_executor(size_t threads) { return std::make_unique<ThreadExecutor>(threads); }

struct Runtime::Pools {
  ThreadExecutor blocking{kBlockingThreads};
  ThreadExecutor timers{1};
};

Runtime::Runtime(std::unique_ptr<Executor> workers) : workers_(std::move(workers)), pools_(std::make_unique<Pools>()) {}

Runtime::~Runtime() = default;

void Runtime::post_blocking(Job job) { pools_->blocking.post(std::move(job)); }

Runtime::Timer Runtime::call_at(Clock::time_point time, Job job) {
  auto timer = std::make_shared<boost::asio::steady_timer>(pools_->timers.pool(), time);
  timer->async_wait([job = std::move(job)](const boost::system::error_code& withdrawn) {
    if (!withdrawn) job();
  });
  return timer;
}

}  // namespace weft::async
