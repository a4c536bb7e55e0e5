#include "execops/hash_join.h"

#include <algorithm>

#include "execops/partition_index.h"

namespace weft::execops {
namespace {

// A partition whose bytes on disk are more than this share of the memory limit is divided again.
constexpr size_t kLargePartitionShare = 6;

}  // namespace

void HashJoin::add(Batch right) {
  if (right.rows == 0) return;
  {
    const std::shared_lock adding(spilling_);
    if (right_) return spill(*right_, right);
    table_.add(std::move(right));
    if (!table_.reservation().should_spill()) return;
  }
  const std::scoped_lock alone(spilling_);
  if (right_) return;
  left_.emplace(workspace_, program_.scheme.variables, 0);
  right_.emplace(workspace_, program_.scheme.variables, 0);
  for (const Batch& chunk : table_.rows().chunks()) spill(*right_, chunk);
  table_.clear();
}

// A row that left a key unbound would have matches in every partition.
void HashJoin::spill(SpilledPartitions& partitions, const Batch& batch) const {
  for (const Variable& key : program_.scheme.variables) {
    const rdf::Column* column = batch.find(key);
    if (column == nullptr || !std::ranges::all_of(*column, &rdf::Term::is_bound))
      throw Error("a source has left ?" + key + " unbound where its pattern always binds it");
  }
  partitions.add(batch);
}

Task<> HashJoin::probe(Batch left, Sink& sink, const async::Context& context) {
  if (left_ && left.rows > 0) spill(*left_, std::exchange(left, {}));
  return table_.probe(std::move(left), sink, context);
}

Task<> HashJoin::drain(Sink& sink, async::Context context) {
  if (left_) co_await join_partitions(*left_, *right_, 0, sink, context);
}

void HashJoin::clear() {
  table_.clear();
  left_.reset();
  right_.reset();
}

Task<> HashJoin::join_partitions(SpilledPartitions& left, SpilledPartitions& right, unsigned level, Sink& sink,
                                 async::Context context) {
  left.flush();
  right.flush();
  const size_t lanes = level == 0 ? context.runtime->workers().threads() : 1;
  co_await async::for_each(context, kPartitions, lanes, [&](size_t i, async::Context lane) -> Task<> {
    if (left[i].rows() == 0) co_return;
    const bool is_large = right[i].blocks() > 1 && right[i].blocks() * SpilledRows::kBlockBytes >
                                                       workspace_.memory().limit() / kLargePartitionShare;
    // One that has most rows of the last level has a heavy key, which no hash divides.
    if (is_large && 2 * right[i].rows() < right.rows() && level + 1 < kPartitionLevels) {
      co_await repartition(left[i], right[i], level + 1, sink, lane);
    } else {
      co_await join_in_portions(left[i], right[i], sink, lane);
    }
    left[i].clear();
  });
}

Task<> HashJoin::repartition(SpilledRows& left, SpilledRows& right, unsigned level, Sink& sink,
                             async::Context context) {
  SpilledPartitions finer_left(workspace_, program_.scheme.variables, level);
  SpilledPartitions finer_right(workspace_, program_.scheme.variables, level);
  for (const auto& [rows, finer] : {std::pair(&left, &finer_left), std::pair(&right, &finer_right)}) {
    for (size_t block = 0; block < rows->blocks(); ++block) {
      context.throw_if_stopped();
      finer->add(rows->read(block));
    }
    finer->flush();
  }
  co_await join_partitions(finer_left, finer_right, level, sink, context);
}

// All left rows meet as many right rows as fit in memory, and then the next portion. Usually there is one.
Task<> HashJoin::join_in_portions(SpilledRows& left, SpilledRows& right, Sink& sink, async::Context context) {
  std::vector<Matched> matched(left.blocks());
  size_t next = 0;
  do {
    JoinTable portion(program_, workspace_);
    while (next < right.blocks() && !portion.reservation().should_spill()) portion.add(right.read(next++));
    const bool is_last = next == right.blocks();
    if (!is_last && !program_.scheme.variables.empty()) workspace_.note_choice("heavy keys split");
    for (size_t block = 0; block < left.blocks(); ++block) {
      Batch rows = left.read(block);
      if (matched[block].empty()) matched[block] = Matched(rows.rows);
      Batch pairs = co_await portion.match(rows, matched[block], sink, context);
      if (pairs.rows > 0) co_await sink.push(std::move(pairs));
      Batch rest = is_last ? program_.rest_of(std::move(rows), matched[block]) : Batch();
      if (is_last || program_.semantics.kind == sparql::JoinKind::Inner) matched[block] = Matched();
      if (rest.rows > 0) co_await sink.push(std::move(rest));
    }
  } while (next < right.blocks());
}

}  // namespace weft::execops
