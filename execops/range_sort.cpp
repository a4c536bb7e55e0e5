#include "execops/range_sort.h"

#include <algorithm>
#include <random>

#include "async/signal.h"
#include "execops/partition_index.h"
#include "rdf/row_set.h"

namespace weft::execops {
namespace {

using async::Task;
using rdf::Batch;
using rdf::Selection;

// A range of this size, with its text, fits in a core's cache.
constexpr size_t kRangeRows = size_t{1} << 14;
constexpr size_t kMostRanges = 1024;
constexpr size_t kSamplesInRange = 12;
// Chunks are indexed together, so that the rows of one range are not found in too many small lists.
constexpr size_t kChunksInSection = 32;

/// The ids of the rows, by ranges of their keys. A sample of the rows is the histogram that gives the boundaries.
class Ranges {
 public:
  Ranges(const RowStore& rows, const SortOrder& order, size_t count, bool splits_heavy_keys)
      : rows_(rows),
        order_(order),
        count_(count),
        splits_heavy_keys_(splits_heavy_keys),
        boundary_rows_(boundary_rows()),
        boundaries_(order.columns_of(boundary_rows_), boundary_rows_.rows),
        sections_((rows.chunks().size() + kChunksInSection - 1) / kChunksInSection) {}

  size_t sections() const { return sections_.size(); }

  void index(size_t section, Workspace& workspace) {
    const std::vector<Batch>& chunks = rows_.chunks();
    const size_t first_chunk = section * kChunksInSection;
    const size_t first_id = first_chunk * RowStore::kChunkRows;
    std::vector<uint16_t> range_of(kChunksInSection * RowStore::kChunkRows);
    Selection ids;
    size_t split_rows = 0;
    for (size_t chunk = first_chunk; chunk < std::min(chunks.size(), first_chunk + kChunksInSection); ++chunk) {
      const std::vector<sparql::SortColumn> columns = order_.columns_of(chunks[chunk]);
      for (size_t row = 0; row < chunks[chunk].rows; ++row) {
        const sparql::Boundaries::Place place = boundaries_.place(columns, row);
        // A key that equals boundaries may be in any range between them. Earlier rows take the earlier ones.
        const size_t choices = splits_heavy_keys_ ? place.last - place.first + 1 : 1;
        split_rows += choices > 1 ? 1 : 0;
        ids.push_back(static_cast<uint32_t>(chunk * RowStore::kChunkRows + row));
        range_of[ids.back() - first_id] =
            static_cast<uint16_t>(place.first + (choices > 1 ? choices * chunk / chunks.size() : 0));
      }
    }
    if (split_rows > ids.size() / 4) workspace.note_choice("heavy keys split");
    sections_[section] = {ids, count_, [&](uint32_t id) { return size_t{range_of[id - first_id]}; }};
  }

  Selection ids_in(size_t range) const {
    Selection ids;
    for (const PartitionIndex& section : sections_) ids.insert(ids.end(), section[range].begin(), section[range].end());
    return ids;
  }

 private:
  Batch boundary_rows() const {
    std::minstd_rand random;  // NOLINT(cert-msc51-cpp): the same rows are best divided in the same way.
    std::vector<size_t> ends;
    for (const Batch& chunk : rows_.chunks()) ends.push_back(chunk.rows + (ends.empty() ? 0 : ends.back()));
    Selection ids(count_ * kSamplesInRange);
    for (uint32_t& id : ids) {
      const size_t place = std::uniform_int_distribution<size_t>(0, rows_.rows() - 1)(random);
      const auto chunk = static_cast<size_t>(std::ranges::upper_bound(ends, place) - ends.begin());
      id = static_cast<uint32_t>(chunk * RowStore::kChunkRows + ends[chunk] - place - 1);
    }
    const Batch sample = rows_.take(ids, order_.variables);
    const Selection sorted = sparql::sorted_rows(order_.columns_of(sample), sample.rows, sample.rows);
    Selection chosen;
    for (size_t range = 1; range < count_; ++range) chosen.push_back(sorted[range * kSamplesInRange]);
    return rdf::detached(sample.take(chosen));
  }

  const RowStore& rows_;
  const SortOrder& order_;
  size_t count_;
  bool splits_heavy_keys_;
  Batch boundary_rows_;
  sparql::Boundaries boundaries_;
  std::vector<PartitionIndex> sections_;
};

std::vector<Batch> sorted(const RowStore& rows, const Selection& ids, const SortOrder& order, bool by_index,
                          size_t limit, size_t batch_rows) {
  const Batch range = by_index ? rows.take(ids, order.variables) : rows.take(ids);
  Selection places = sparql::sorted_rows(order.columns_of(range), range.rows, limit);
  for (uint32_t& place : places) place = by_index ? ids[place] : place;
  std::vector<Batch> batches;
  for (size_t first = 0; first < places.size(); first += batch_rows) {
    const auto some = std::span(places).subspan(first, std::min(batch_rows, places.size() - first));
    batches.push_back(by_index ? rows.take(some) : range.take(some));
  }
  return batches;
}

}  // namespace

std::vector<sparql::SortColumn> SortOrder::columns_of(const Batch& batch) const {
  std::vector<sparql::SortColumn> columns;
  columns.reserve(variables.size());
  for (size_t i = 0; i < variables.size(); ++i) columns.push_back({*batch.find(variables[i]), descending[i]});
  return columns;
}

Task<> push_sorted(const RowStore& rows, const SortOrder& order, const federation::Partitioning& scheme, uint64_t limit,
                   size_t batch_rows, Workspace& workspace, federation::Sink& sink, async::Context context) {
  if (rows.rows() == 0) co_return;
  const size_t count = std::min(kMostRanges, rows.rows() / kRangeRows);
  if (count < 2 || !scheme.is_parallel || limit < kRangeRows) {
    for (Batch& batch : sorted(rows, rows.ids(), order, true, limit, batch_rows)) co_await sink.push(std::move(batch));
    co_return;
  }

  workspace.note_choice(scheme.by_index ? "range partitions by index" : "range partitions");
  const size_t threads = context.runtime->workers().threads();
  Ranges ranges(rows, order, count, scheme.splits_heavy_keys);
  co_await async::for_each(context, ranges.sections(), threads, [&](size_t section, const async::Context&) -> Task<> {
    ranges.index(section, workspace);
    co_return;
  });

  std::mutex mutex;
  async::Signal turn_changed;
  size_t turn = 0;
  std::atomic<uint64_t> pushed = 0;
  // More lanes than workers, so that one which waits for its turn leaves no worker idle.
  co_await async::for_each(context, count, 2 * threads, [&](size_t range, async::Context lane) -> Task<> {
    std::vector<Batch> batches;
    if (pushed < limit) batches = sorted(rows, ranges.ids_in(range), order, scheme.by_index, limit, batch_rows);
    std::unique_lock lock(mutex);
    while (turn != range) co_await turn_changed.wait(lock, lane);
    lock.unlock();
    for (size_t i = 0; i < batches.size() && pushed < limit; ++i) {
      if (batches[i].rows > limit - pushed) batches[i] = batches[i].slice(0, limit - pushed);
      pushed += batches[i].rows;
      co_await sink.push(std::move(batches[i]));
    }
    lock.lock();
    ++turn;
    turn_changed.notify_all();
  });
}

}  // namespace weft::execops
