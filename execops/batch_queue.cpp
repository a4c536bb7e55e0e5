#include "execops/batch_queue.h"

#include <algorithm>

namespace weft::execops {

Task<> BatchQueue::push(Batch batch) {
  if (batch.rows == 0) co_return;
  context_.throw_if_stopped();
  std::unique_lock lock(mutex_);
  batches_.push_back(std::move(batch));
  const uint64_t place = ++pushed_;
  has_batch_.notify_all();
  while (place > taken_ + capacity_) co_await has_room_.wait(lock, context_);
}

void BatchQueue::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  has_batch_.notify_all();
}

Task<BatchQueue::Round> BatchQueue::take(Portion portion, async::Context context) {
  Round round;
  size_t bytes = 0;
  std::optional<async::Clock::time_point> deadline;
  std::unique_lock lock(mutex_);
  while (round.rows == 0 || (round.rows < portion.rows && bytes < portion.bytes)) {
    if (batches_.empty()) {
      if (round.rows > 0 && portion.patience && !deadline) deadline = async::Clock::now() + *portion.patience;
      if (closed_ || (deadline && async::Clock::now() >= *deadline)) break;
      co_await has_batch_.wait(lock, context, deadline);
      continue;
    }
    Batch& next = batches_.front();
    if (const size_t room = portion.rows - round.rows; next.rows / 2 > room) {
      round.batches.push_back(next.slice(0, room));
      next = next.slice(room, next.rows);
    } else {
      round.batches.push_back(std::move(next));
      batches_.pop_front();
      ++taken_;
      has_room_.notify_all();
    }
    round.rows += round.batches.back().rows;
    if (portion.bytes != SIZE_MAX) bytes += round.batches.back().bytes();
  }
  co_return round;
}

Task<> BatchQueue::pass_rest_to(Sink& sink, size_t batch_rows, async::Context context) {
  const Portion ready{.rows = batch_rows, .patience = async::Clock::duration()};
  while (true) {
    Round more = co_await take(ready, context);
    if (more.rows == 0) co_return;
    for (Batch& batch : more.batches) co_await sink.push(std::move(batch));
  }
}

Task<> BatchQueue::connect(size_t capacity, async::Context context,
                           std::function<Task<>(Sink&, async::Context)> producer,
                           std::function<Task<>(BatchQueue&, async::Context)> consumer) {
  // The producer's pauses are in this scope, so it must end as soon as either side fails.
  async::StopScope scope(context);
  BatchQueue queue(capacity, scope.context());
  co_await async::both(
      scope,
      [&](async::Context lane) -> Task<> {
        co_await producer(queue, lane);
        queue.close();
      },
      [&](async::Context lane) { return consumer(queue, lane); });
}

Task<BatchQueue::Round> RoundSizes::take_next(BatchQueue& queue, async::Context context) {
  constexpr size_t kMostRows = size_t{1} << 18;
  constexpr std::chrono::seconds kLongestPatience(2);
  const size_t rows = std::exchange(rows_, std::min(4 * rows_, kMostRows));
  const auto patience = std::exchange(patience_, patience_ < kLongestPatience ? 2 * patience_ : patience_);
  return queue.take({rows, most_bytes_, patience}, std::move(context));
}

}  // namespace weft::execops
