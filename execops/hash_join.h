#pragma once

#include <shared_mutex>

#include "execops/join_table.h"
#include "execops/spill.h"

namespace weft::execops {

/// Joins any number of rows. When memory is short the right rows go to disk in partitions, the left rows follow them by
/// the same scheme, and the partitions are joined at the end. Many threads may add, or many may probe, but not both at
/// once.
class HashJoin {
 public:
  HashJoin(const JoinProgram& program, Workspace& workspace)
      : program_(program), workspace_(workspace), table_(program, workspace) {}

  void add(Batch right);
  /// Between adding and probing, from one task. It only saves time.
  Task<> prepare(async::Context context) { return table_.prepare(std::move(context)); }
  Task<> probe(Batch left, Sink& sink, const async::Context& context);
  /// Gives the results that probes have put off.
  Task<> drain(Sink& sink, async::Context context);
  void clear();

  bool has_spilled() const { return right_.has_value(); }
  size_t bytes() const { return table_.reservation().bytes(); }

 private:
  void spill(SpilledPartitions& partitions, const Batch& batch) const;
  Task<> join_partitions(SpilledPartitions& left, SpilledPartitions& right, unsigned level, Sink& sink,
                         async::Context context);
  Task<> repartition(SpilledRows& left, SpilledRows& right, unsigned level, Sink& sink, async::Context context);
  Task<> join_in_portions(SpilledRows& left, SpilledRows& right, Sink& sink, async::Context context);

  const JoinProgram& program_;
  Workspace& workspace_;
  std::shared_mutex spilling_;
  JoinTable table_;
  std::optional<SpilledPartitions> left_, right_;
};

}  // namespace weft::execops
