#include "execops/sieve.h"

#include "federation/sinks.h"

namespace weft::execops {

using async::Task;
using rdf::Batch;

rdf::Selection Sieve::admit(const Batch& batch) {
  std::vector<char> is_first(batch.rows);
  tables_.add(batch, [&](const KeyTables::Hits& hits) {
    for (size_t i = 0, next = hits.known; next < hits.size; ++i) {
      is_first[hits.rows[i]] = static_cast<char>(hits.numbers[i] == next);
      next += static_cast<size_t>(hits.numbers[i] == next);
    }
    return 0;
  });
  rdf::Selection firsts(batch.rows + 1);
  size_t count = 0;
  for (uint32_t row = 0; row < batch.rows; ++row) {
    firsts[count] = row;
    count += static_cast<size_t>(is_first[row]);
  }
  firsts.resize(count);
  return firsts;
}

Task<> Sieve::finish(federation::Sink& sink, async::Context context) {
  SpilledPartitions* put_off = tables_.put_off_rows();
  if (put_off == nullptr) co_return;
  tables_.clear();
  put_off->flush();
  const size_t lanes = level_ == 0 ? context.runtime->workers().threads() : 1;
  co_await async::for_each(context, kPartitions, lanes, [&](size_t partition, async::Context lane) -> Task<> {
    SpilledRows& rows = (*put_off)[partition];
    if (rows.rows() == 0) co_return;
    Sieve finer(keys_, {}, level_ + 1, workspace_);
    federation::FunctionSink sift([&](Batch batch) -> Task<> {
      batch.keep_rows(finer.admit(batch));
      if (batch.rows > 0) co_await sink.push(std::move(batch));
    });
    co_await rows.push_to(sift, lane);
    rows.clear();
    co_await finer.finish(sink, lane);
  });
}

}  // namespace weft::execops
