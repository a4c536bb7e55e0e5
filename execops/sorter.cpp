#include "execops/sorter.h"

#include <algorithm>

namespace weft::execops {
namespace {

using async::Task;
using federation::FunctionSink;
using rdf::Batch;

// With a limit, the rows are thinned out whenever this many more than twice the limit have gathered.
constexpr size_t kSpareRows = 4096;
constexpr size_t kSortingBytesPerRow = 8;
// A merge reads so many blocks at a time that there are ranges for all workers, within a share of the memory limit.
constexpr size_t kMostMergedBlocks = 512;
constexpr size_t kFewestMergedBlocks = 8;
constexpr size_t kMergeShare = 8;
constexpr size_t kSmallestBlockBytes = 4096;

size_t block_bytes(size_t memory_limit) {
  return std::clamp(memory_limit / kMergeShare / kFewestMergedBlocks, kSmallestBlockBytes, SpilledRows::kBlockBytes);
}

size_t merged_blocks(size_t memory_limit) {
  return std::clamp(memory_limit / kMergeShare / block_bytes(memory_limit), kFewestMergedBlocks, kMostMergedBlocks);
}

size_t bytes_of(const Batch& batch) { return batch.bytes() + batch.rows * kSortingBytesPerRow; }

}  // namespace

Sorter::Sorter(const SortOrder& order, const federation::Partitioning& scheme, const federation::Settings& settings,
               Workspace& workspace, uint64_t limit)
    : order_(order),
      scheme_(scheme),
      batch_rows_(settings.batch_rows),
      workspace_(workspace),
      limit_(limit),
      reservation_(workspace.memory()) {}

Task<> Sorter::add(Batch batch, async::Context context) {
  for (const rdf::Variable& variable : order_.variables) {
    if (batch.find(variable) == nullptr) batch.set(variable, rdf::Column(batch.rows));
  }
  drop_unwanted(batch);
  if (batch.rows == 0) co_return;
  const size_t bytes = bytes_of(batch);
  std::vector<Batch> pieces = RowStore::pieces_of(std::move(batch), workspace_.memory());

  const async::Semaphore::Permit turn = co_await turn_.acquire(context);
  reservation_.grow(bytes);
  for (Batch& piece : pieces) rows_.add(std::move(piece));
  if (rows_.rows() > kSpareRows && (rows_.rows() - kSpareRows) / 2 > limit_) co_await thin_out(context);
  if (reservation_.should_spill()) co_await write_run(context);
}

void Sorter::drop_unwanted(Batch& batch) {
  std::unique_lock lock(cutoff_mutex_);
  const std::shared_ptr<const Cutoff> cutoff = cutoff_;
  lock.unlock();
  if (!cutoff) return;
  const std::vector<sparql::SortColumn> columns = order_.columns_of(batch);
  batch.keep_rows(
      rdf::rows_where(batch.rows, [&](uint32_t row) { return cutoff->boundary.place(columns, row).last == 0; }));
}

void Sorter::store(Batch batch) {
  reservation_.grow(bytes_of(batch));
  for (Batch& piece : RowStore::pieces_of(std::move(batch), workspace_.memory())) rows_.add(std::move(piece));
}

Task<> Sorter::drain(federation::Sink& sink, uint64_t limit, size_t batch_rows, async::Context context) {
  RowStore rows = std::exchange(rows_, {});
  const size_t bytes = reservation_.bytes();
  co_await push_sorted(rows, order_, scheme_, limit, batch_rows, workspace_, sink, context);
  rows = {};
  reservation_.shrink(bytes);
}

Task<> Sorter::thin_out(async::Context context) {
  Batch last;
  FunctionSink keep([&](Batch batch) -> Task<> {
    batch = rdf::detached(std::move(batch));
    last = batch.slice(batch.rows - 1, 1);
    store(std::move(batch));
    co_return;
  });
  co_await drain(keep, limit_, RowStore::kChunkRows, context);
  if (last.rows == 0) co_return;
  const sparql::Boundaries boundary(order_.columns_of(last), 1);
  const std::scoped_lock lock(cutoff_mutex_);
  cutoff_ = std::make_shared<Cutoff>(Cutoff{std::move(last), boundary});
}

FunctionSink Sorter::new_run() {
  return FunctionSink([this, &run = runs_.emplace_back(workspace_)](Batch batch) -> Task<> {
    run.blocks.add_to_block(batch);
    run.blocks.flush();
    batch.keep_columns(order_.variables);
    run.fences.append(rdf::detached(batch.slice(0, 1)));
    co_return;
  });
}

Task<> Sorter::write_run(async::Context context) {
  if (rows_.rows() == 0) co_return;
  block_rows_ = std::max<size_t>(1, block_bytes(workspace_.memory().limit()) * rows_.rows() / reservation_.bytes());
  FunctionSink write = new_run();
  co_await drain(write, limit_, block_rows_, context);
}

Task<> Sorter::finish(federation::Sink& sink, async::Context context) {
  if (runs_.empty()) co_return co_await drain(sink, limit_, batch_rows_, context);
  co_await write_run(context);
  for (const size_t most = merged_blocks(workspace_.memory().limit()); runs_.size() > most;) {
    const size_t count = std::min(most, runs_.size() - most + 1);
    FunctionSink longer = new_run();
    co_await merge_runs(count, longer, block_rows_, context);
  }
  co_await merge_runs(runs_.size(), sink, batch_rows_, context);
}

// Blocks are read in the order of their first rows. What comes before the first row of the next block is final; of the
// rest there is at most a block from each run.
Task<> Sorter::merge_runs(size_t count, federation::Sink& sink, size_t batch_rows, async::Context context) {
  Batch fences;
  std::vector<std::pair<const SpilledRows*, size_t>> places;
  for (size_t run = 0; run < count; ++run) {
    fences.append(std::move(runs_[run].fences));
    for (size_t block = 0; block < runs_[run].blocks.blocks(); ++block) places.emplace_back(&runs_[run].blocks, block);
  }
  fences.share_owners();
  const rdf::Selection blocks = sparql::sorted_rows(order_.columns_of(fences), fences.rows, fences.rows);
  const size_t at_once = merged_blocks(workspace_.memory().limit());
  const size_t threads = context.runtime->workers().threads();
  for (size_t first = 0; first < blocks.size(); first += at_once) {
    const size_t end = std::min(blocks.size(), first + at_once);
    std::vector<Batch> read(end - first);
    co_await async::for_each(context, read.size(), threads, [&](size_t i, const async::Context&) -> Task<> {
      read[i] = places[blocks[first + i]].first->read(places[blocks[first + i]].second);
      co_return;
    });
    for (Batch& batch : read) store(std::move(batch));

    const Batch fence = fences.take(std::span(blocks).subspan(end, end < blocks.size() ? 1 : 0));
    const sparql::Boundaries boundary(order_.columns_of(fence), fence.rows);
    FunctionSink deal([&](Batch batch) -> Task<> {
      const std::vector<sparql::SortColumn> columns = order_.columns_of(batch);
      size_t final_rows = batch.rows;
      while (final_rows > 0 && boundary.place(columns, final_rows - 1).first > 0) --final_rows;
      if (final_rows < batch.rows) {
        store(rdf::detached(batch.slice(final_rows, batch.rows)));
        batch = batch.slice(0, final_rows);
      }
      if (batch.rows > 0) co_await sink.push(std::move(batch));
    });
    co_await drain(deal, UINT64_MAX, batch_rows, context);
  }
  while (count-- > 0) runs_.pop_front();
}

}  // namespace weft::execops
