#pragma once

#include "execops/key_tables.h"
#include "execops/operator.h"
#include "sparql/accumulator.h"

namespace weft::execops {

/// What a grouping computes, from rows that hold the keys and the values of the arguments.
struct GroupProgram {
  /// A row that binds this to the place of an aggregate counts for that one alone; if to anything else, for none. Other
  /// rows count for all aggregates but those with DISTINCT.
  static inline const Variable kOnlyFor = "#only";

  std::vector<Variable> keys;
  std::vector<sparql::Aggregate> aggregates;
  /// The column of each aggregate's argument; empty for COUNT(*).
  std::vector<Variable> arguments;
  /// Each group is a row with the count of its rows.
  bool counts_rows = false;
  federation::Partitioning scheme;
};

/// The groups of one stream of rows.
class Grouping {
 public:
  Grouping(const GroupProgram& program, unsigned level, Workspace& workspace);
  ~Grouping();

  /// Many threads may call it at once.
  void add(const Batch& batch);
  /// Gives a row a group, by partition.
  Task<> finish(PartTaker take, async::Context context);

 private:
  class States;

  void aggregate(const Batch& batch);
  Task<> aggregate_waiting_rows(async::Context context);
  ptrdiff_t add_to_front(const Batch& batch, const KeyTables::Hits& hits);
  Batch take_results(size_t table);
  Task<> push_put_off(SpilledRows& rows, Sink& sink, async::Context context);

  const GroupProgram& program_;
  unsigned level_;
  Workspace& workspace_;
  KeyTables tables_;
  std::array<std::unique_ptr<States>, kPartitions + 1> states_;
  std::mutex mutex_;
  /// Each worker borrows states of its own for the groups of the front. A lone one always gets the same.
  std::vector<std::unique_ptr<States>> idle_;
  /// The strings of GROUP_CONCAT grow with every row, so its rows wait until it is known that they all fit.
  bool waits_;
  std::vector<Batch> waiting_;
  Reservation waiting_bytes_;
};

}  // namespace weft::execops
