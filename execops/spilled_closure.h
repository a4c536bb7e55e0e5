#pragma once

#include "execops/hash_join.h"
#include "execops/paged_array.h"
#include "execops/sieve.h"
#include "federation/subquery.h"

namespace weft::execops {

/// Finds the ends of paths whose steps do not fit in memory. It numbers the nodes by way of joins, and then walks the
/// numbers, which are small enough for a cache to hold many of them.
class SpilledClosure {
 public:
  SpilledClosure(const federation::Reach& reach, const Execution& execution, Workspace& workspace);

  /// Many threads may call it at once.
  void add(const Batch& steps);
  /// `starts` has one column. Null means everywhere.
  Task<> walk(const Batch* starts, Sink& sink, async::Context context);

 private:
  /// A node's steps are a list. Nodes and steps are numbered from 1.
  struct Graph {
    Graph(size_t cache_bytes, MemoryAccount& memory);

    PagedArray last_step, earlier_step, step_end, reached_from, queue;
    uint32_t steps = 0;
  };

  Task<> number_nodes(const Batch* starts, async::Context context);
  /// Replaces the node of each row by its number, in the column `number`.
  Task<> look_up_nodes(SpilledRows& rows, const Variable& number, sparql::VariableSet kept, Sink& sink,
                       async::Context context);
  Task<> link_steps(Graph& graph, async::Context context);
  Task<> walk_from(uint32_t origin, Graph& graph, Sink& sink, const async::Context& context);
  Batch take_pairs();
  Batch nodes_of(const rdf::Selection& numbers) const;

  const federation::Reach& reach_;
  const Execution& execution_;
  Workspace& workspace_;
  /// The node, with its graph if there is one.
  std::vector<Variable> place_;
  SpilledRows steps_;
  /// With their numbers, the same few in each block.
  SpilledRows nodes_;
  uint32_t node_count_ = 0;
  rdf::Selection origins_;
  /// The pairs that have been found and not given yet.
  rdf::Selection froms_, tos_;
};

}  // namespace weft::execops
