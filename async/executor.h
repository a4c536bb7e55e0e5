#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace weft::async {

using Job = std::function<void()>;

/// The workers that run plans. A job computes, and never waits for I/O or for another job.
class Executor {
 public:
  virtual ~Executor() = default;
  /// Callable from any thread.
  virtual void post(Job job) = 0;
  virtual size_t threads() const = 0;
};

std::unique_ptr<Executor> make_tbb_executor(size_t threads);
/// Plain threads, which ThreadSanitizer can see into.
std::unique_ptr<Executor> make_thread_executor(size_t threads);

}  // namespace weft::async
