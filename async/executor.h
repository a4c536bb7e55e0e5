#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace weft::async {

using Job = std::function<void()>;

/// For each worker. Plans and expressions recurse as deep as the parser lets a query nest, and pages that are not
/// touched cost nothing.
inline constexpr size_t kStackBytes = size_t{64} << 20;

/// The workers that run plans. A job computes, and never waits for I/O or for another job.
class Executor {
 public:
  virtual ~Executor() = default;
  /// Callable from any thread.
  virtual void post(Job job) = 0;
  virtual size_t threads() const = 0;
};

std::unique_ptr<Executor> make_tbb_executor(size_t threads);
/// Runs short jobs on one thread a lane, and starts more threads while long jobs hold up others.
std::unique_ptr<Executor> make_growing_executor(size_t lanes);
/// Plain threads, which ThreadSanitizer can see into.
std::unique_ptr<Executor> make_thread_executor(size_t threads);

}  // namespace weft::async
