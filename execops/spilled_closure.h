#pragma once

#include "execops/hash_join.h"
#include "federation/subquery.h"

namespace weft::execops {

/// Finds the ends of paths whose steps do not fit in memory. It takes one step from all origins at a time, and reads
/// the partitions that the paths have got to once for each.
class SpilledClosure {
 public:
  SpilledClosure(const federation::Reach& reach, const Execution& execution, Workspace& workspace);

  /// Many threads may call it at once.
  void add(const Batch& steps);
  /// `starts` has the column `reach.from`. Null means everywhere.
  Task<> walk(const Batch* starts, Sink& sink, async::Context context);

 private:
  /// Pairs of an origin and a node, by the node.
  using Pairs = std::unique_ptr<SpilledPartitions>;

  Pairs no_pairs() const;
  Pairs first_steps(const Batch* starts, const async::Context& context);
  Task<> step_from(size_t partition, SpilledRows& reached, SpilledPartitions& next, Sink& sink, async::Context context);

  const federation::Reach& reach_;
  Workspace& workspace_;
  /// The node, with its graph if there is one.
  std::vector<Variable> place_;
  JoinProgram onward_;
  SpilledPartitions steps_;
  Pairs visited_;
};

}  // namespace weft::execops
