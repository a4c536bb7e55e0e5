#pragma once

#include "execops/batch_queue.h"

namespace weft::execops {

/// Runs the operator into a queue of no capacity, so that it pauses after every batch.
inline Batch read_with_pauses(async::Runtime& runtime, const OperatorPtr& root) {
  Batch rows;
  const BatchQueue::Portion one_batch{.bytes = 0};
  const auto read = [&](BatchQueue& queue, async::Context lane) -> Task<> {
    while (true) {
      BatchQueue::Round round = co_await queue.take(one_batch, lane);
      if (round.rows == 0) co_return;
      for (Batch& batch : round.batches) rows.append(std::move(batch));
    }
  };
  const auto write = [&](Sink& queue, async::Context lane) { return root->run({std::move(lane)}, queue); };
  async::wait(runtime, BatchQueue::connect(0, {&runtime}, write, read));
  return rows;
}

}  // namespace weft::execops
