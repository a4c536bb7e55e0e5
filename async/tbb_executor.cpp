#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <climits>

#include "async/executor.h"

namespace weft::async {
namespace {

class TbbExecutor final : public Executor {
 public:
  explicit TbbExecutor(size_t threads)
      // TBB keeps one core for a calling thread that joins in, and ours never does.
      : one_worker_a_core_(tbb::global_control::max_allowed_parallelism, tbb::info::default_concurrency() + 1),
        stack_size_(tbb::global_control::thread_stack_size, kStackBytes),
        arena_(std::min(threads > 0 ? static_cast<int>(threads) : INT_MAX, tbb::info::default_concurrency()), 0) {}

  void post(Job job) override { arena_.enqueue(std::move(job)); }
  size_t threads() const override { return arena_.max_concurrency(); }

 private:
  tbb::global_control one_worker_a_core_;
  tbb::global_control stack_size_;
  tbb::task_arena arena_;
};

}  // namespace

std::unique_ptr<Executor> make_tbb_executor(size_t threads) { return std::make_unique<TbbExecutor>(threads); }

}  // namespace weft::async
