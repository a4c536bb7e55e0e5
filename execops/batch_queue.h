#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "async/signal.h"
#include "execops/operator.h"

namespace weft::execops {

/// Stands between two stages. A producer pauses while more than `capacity` batches wait; with 0, until its own is
/// taken.
class BatchQueue final : public Sink {
 public:
  /// The input of one round, in order.
  struct Round {
    std::vector<Batch> batches;
    size_t rows = 0;
  };

  BatchQueue(size_t capacity, async::Context context) : capacity_(capacity), context_(std::move(context)) {}

  Task<> push(Batch batch) override;
  struct Portion {
    size_t rows = SIZE_MAX, bytes = SIZE_MAX;
    std::optional<async::Clock::duration> patience;
  };
  /// Waits for a first batch, then up to `patience` for more, until there are enough rows or bytes. Empty after the
  /// last.
  Task<Round> take(Portion portion, async::Context context);
  /// Pushes batches until the last has been taken. Many tasks may at once.
  Task<> pass_rest_to(Sink& sink, size_t batch_rows, async::Context context);

  /// Runs `producer` into a new queue, and beside it `consumer`, which must read to the end.
  static Task<> connect(size_t capacity, async::Context context, std::function<Task<>(Sink&, async::Context)> producer,
                        std::function<Task<>(BatchQueue&, async::Context)> consumer);

 private:
  void close();

  size_t capacity_;
  async::Context context_;
  std::mutex mutex_;
  async::Signal has_batch_, has_room_;
  std::deque<Batch> batches_;
  uint64_t pushed_ = 0, taken_ = 0;
  bool closed_ = false;
};

/// A round of rows, or what a join remembers of earlier ones, takes at most this share of the memory limit.
inline constexpr size_t kRoundShare = 16;

/// Rounds start small, so that the first rows come early and a LIMIT costs little, and grow, so that they stay few.
class RoundSizes {
 public:
  RoundSizes(size_t first_rows, size_t most_bytes, async::Clock::duration patience)
      : rows_(first_rows), most_bytes_(most_bytes), patience_(patience) {}
  Task<BatchQueue::Round> take_next(BatchQueue& queue, async::Context context);

 private:
  size_t rows_, most_bytes_;
  async::Clock::duration patience_;
};

}  // namespace weft::execops
