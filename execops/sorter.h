#pragma once

#include "async/signal.h"
#include "execops/range_sort.h"
#include "execops/spill.h"
#include "federation/sinks.h"

namespace weft::execops {

/// Sorts any number of rows. With a limit it holds few more than that. When memory is short, it writes sorted runs to
/// disk.
class Sorter {
 public:
  /// The first four arguments outlive it.
  Sorter(const SortOrder& order, const federation::Partitioning& scheme, const federation::Settings& settings,
         Workspace& workspace, uint64_t limit = UINT64_MAX);

  /// Many tasks may add at once.
  async::Task<> add(rdf::Batch batch, async::Context context);
  /// Pushes at least the first `limit` rows, in order.
  async::Task<> finish(federation::Sink& sink, async::Context context);

 private:
  /// A row after which none is wanted.
  struct Cutoff {
    rdf::Batch row;
    sparql::Boundaries boundary;
  };

  /// Sorted rows on disk.
  struct Run {
    explicit Run(Workspace& workspace) : blocks(workspace) {}

    SpilledRows blocks;
    /// The keys of the first row of each block.
    rdf::Batch fences;
  };

  void drop_unwanted(rdf::Batch& batch);
  void store(rdf::Batch batch);
  /// Takes all rows out of memory, and pushes the first `limit` of them.
  async::Task<> drain(federation::Sink& sink, uint64_t limit, size_t batch_rows, async::Context context);
  async::Task<> thin_out(async::Context context);
  async::Task<> write_run(async::Context context);
  /// Begins a run, with a block for each batch that is pushed.
  federation::FunctionSink new_run();
  /// Takes the oldest runs.
  async::Task<> merge_runs(size_t count, federation::Sink& sink, size_t batch_rows, async::Context context);

  const SortOrder& order_;
  const federation::Partitioning& scheme_;
  size_t batch_rows_;
  Workspace& workspace_;
  uint64_t limit_;

  async::Semaphore turn_{1};
  RowStore rows_;
  Reservation reservation_;
  std::mutex cutoff_mutex_;
  std::shared_ptr<const Cutoff> cutoff_;

  std::deque<Run> runs_;
  size_t block_rows_ = 1;
};

}  // namespace weft::execops
