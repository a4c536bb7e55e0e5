#include "execops/grouping.h"

#include <fmt/core.h>

#include <algorithm>

namespace weft::execops {

using Hits = KeyTables::Hits;

namespace {

// Under a smaller limit than this, even a few groups would be refused.
constexpr size_t kAlwaysAllowedBytes = size_t{16} << 20;

constexpr size_t kRowsInBlock = 1024;
// In a growing string, and in the result.
constexpr size_t kCopiesOfText = 3;

}  // namespace

/// The aggregates of one table's groups.
class Grouping::States {
 public:
  explicit States(const GroupProgram& program) : program_(program) {
    for (const sparql::Aggregate& aggregate : program.aggregates)
      accumulators_.push_back(sparql::make_accumulator(aggregate));
  }

  /// Returns by how many bytes it has grown.
  ptrdiff_t add(const Batch& batch, const Hits& hits) {
    const rdf::Column* only_for = batch.find(GroupProgram::kOnlyFor);
    size_t bytes = 0;
    for (size_t i = 0; i < accumulators_.size(); ++i) {
      if (only_for != nullptr) {
        add_where_meant(i, batch, hits, *only_for);
      } else if (!program_.aggregates[i].distinct) {
        add_to(i, batch, hits);
      }
      bytes += accumulators_[i]->bytes();
    }
    if (program_.counts_rows) {
      counts_.resize(hits.size);
      for (size_t i = 0; i < hits.rows.size(); ++i) add_count(hits.numbers[i], batch.count(hits.rows[i]));
    }
    bytes += counts_.capacity() * sizeof(rdf::Count);
    return static_cast<ptrdiff_t>(bytes) - static_cast<ptrdiff_t>(std::exchange(bytes_, bytes));
  }

  void merge(const States& other) {
    for (size_t i = 0; i < accumulators_.size(); ++i) accumulators_[i]->merge(*other.accumulators_[i]);
    counts_.resize(std::max(counts_.size(), other.counts_.size()));
    for (size_t group = 0; group < other.counts_.size(); ++group) add_count(group, other.counts_[group]);
  }

  void add_results(Batch& groups) {
    rdf::Arena& arena = groups.new_arena();
    for (size_t i = 0; i < accumulators_.size(); ++i)
      groups.set(program_.aggregates[i].result, accumulators_[i]->finish(groups.rows, arena));
    groups.counts = std::move(counts_);
  }

 private:
  void add_count(size_t group, rdf::Count count) { counts_[group] = rdf::add_counts(counts_[group], count); }

  void add_to(size_t aggregate, const Batch& batch, const Hits& hits) {
    const Variable& argument = program_.arguments[aggregate];
    const rdf::Column* column = argument.empty() ? nullptr : batch.find(argument);
    const rdf::Column values =
        column != nullptr ? rdf::gather(*column, hits.rows) : rdf::Column(argument.empty() ? 0 : hits.rows.size());
    accumulators_[aggregate]->add(hits.size, hits.numbers, values, rdf::gather(batch.counts, hits.rows));
  }

  void add_where_meant(size_t aggregate, const Batch& batch, const Hits& hits, const rdf::Column& only_for) {
    const rdf::Term mark =
        program_.aggregates[aggregate].distinct ? rdf::Term::integer(static_cast<int64_t>(aggregate)) : rdf::Term();
    rdf::Selection rows;
    rdf::Selection numbers;
    for (size_t i = 0; i < hits.rows.size(); ++i) {
      if (only_for[hits.rows[i]] != mark) continue;
      rows.push_back(hits.rows[i]);
      numbers.push_back(hits.numbers[i]);
    }
    add_to(aggregate, batch, {.rows = rows, .numbers = numbers, .size = hits.size});
  }

  const GroupProgram& program_;
  std::vector<std::unique_ptr<sparql::Accumulator>> accumulators_;
  std::vector<rdf::Count> counts_;
  size_t bytes_ = 0;
};

Grouping::Grouping(const GroupProgram& program, unsigned level, Workspace& workspace)
    : program_(program),
      level_(level),
      workspace_(workspace),
      tables_(program.keys, program.scheme, level, workspace),
      waits_(!program.keys.empty() && level < kPartitionLevels &&
             std::ranges::count(program.aggregates, sparql::Aggregate::Kind::GroupConcat, &sparql::Aggregate::kind) >
                 0),
      waiting_bytes_(workspace.memory()) {}

Grouping::~Grouping() = default;

void Grouping::add(const Batch& batch) {
  if (!waits_) return aggregate(batch);
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(batch);
  if (tables_.put_off_rows() == nullptr && !waiting_bytes_.should_spill())
    return waiting_bytes_.grow(kCopiesOfText * batch.bytes());
  for (const Batch& rows : std::exchange(waiting_, {})) tables_.put_off(rows, rdf::all_rows(rows.rows));
  waiting_bytes_.resize(0);
}

void Grouping::aggregate(const Batch& batch) {
  tables_.add(batch, [&](const Hits& hits) {
    if (hits.table == KeyTables::kFront) return add_to_front(batch, hits);
    if (!states_[hits.table]) states_[hits.table] = std::make_unique<States>(program_);
    return states_[hits.table]->add(batch, hits);
  });
  // Only the string of one group can get here.
  if (const size_t limit = workspace_.memory().limit(); tables_.bytes() / 2 > std::max(limit, kAlwaysAllowedBytes)) {
    throw Error(
        fmt::format("GROUP BY builds values that need more memory than the limit of {:.3g} MB; raise 'memory_limit', "
                    "or narrow the query",
                    static_cast<double>(limit) / (1 << 20)));
  }
}

ptrdiff_t Grouping::add_to_front(const Batch& batch, const Hits& hits) {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(std::make_unique<States>(program_));
  std::unique_ptr<States> states = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  const ptrdiff_t grown = states->add(batch, hits);
  lock.lock();
  idle_.push_back(std::move(states));
  return grown;
}

Batch Grouping::take_results(size_t table) {
  if (!states_[table]) return {};
  Batch groups = tables_.take_keys(table);
  std::exchange(states_[table], nullptr)->add_results(groups);
  return groups;
}

Task<> Grouping::aggregate_waiting_rows(async::Context context) {
  const size_t lanes = program_.scheme.keeps_order || level_ > 0 ? 1 : context.runtime->workers().threads();
  co_await async::for_each(context, waiting_.size(), lanes, [&](size_t i, const async::Context&) -> Task<> {
    waiting_bytes_.shrink(kCopiesOfText * waiting_[i].bytes());
    aggregate(std::exchange(waiting_[i], {}));
    co_return;
  });
}

Task<> Grouping::finish(PartTaker take, async::Context context) {
  if (!waiting_.empty()) co_await aggregate_waiting_rows(context);
  for (size_t i = 1; i < idle_.size(); ++i) idle_[0]->merge(*idle_[i]);
  if (!idle_.empty()) states_[KeyTables::kFront] = std::move(idle_[0]);
  idle_.clear();
  Batch front = take_results(KeyTables::kFront);
  if (!tables_.has_partitions()) {
    const Part all = [&](Sink& sink, const async::Context&) { return sink.push(std::move(front)); };
    if (front.rows > 0) co_await take(all, context);
    co_return;
  }

  const PartitionIndex of_front = tables_.partition(front);
  SpilledPartitions* put_off = tables_.put_off_rows();
  // The rows that were put off need the memory, so the groups that are done wait on disk for their turn.
  std::deque<SpilledRows> done;
  for (size_t i = 0; i < kPartitions && put_off != nullptr; ++i) {
    const Batch groups = take_results(i);
    done.emplace_back(workspace_);
    for (size_t first = 0; first < groups.rows; first += kRowsInBlock) done[i].add(groups.slice(first, kRowsInBlock));
    done[i].flush();
    (*put_off)[i].flush();
  }
  const size_t lanes = level_ == 0 ? context.runtime->workers().threads() : 1;
  co_await async::for_each(context, kPartitions, lanes, [&](size_t i, async::Context lane) -> Task<> {
    if (of_front[i].empty() && !states_[i] && (put_off == nullptr || done[i].rows() + (*put_off)[i].rows() == 0))
      co_return;
    const Part partition = [&](Sink& sink, async::Context inner) -> Task<> {
      co_await sink.push(front.take(of_front[i]));
      co_await sink.push(take_results(i));
      if (put_off == nullptr) co_return;
      co_await done[i].push_to(sink, inner);
      co_await push_put_off((*put_off)[i], sink, inner);
    };
    co_await take(partition, lane);
  });
}

Task<> Grouping::push_put_off(SpilledRows& rows, Sink& sink, async::Context context) {
  Grouping finer(program_, level_ + 1, workspace_);
  for (size_t block = 0; block < rows.blocks(); ++block) {
    context.throw_if_stopped();
    finer.add(rows.read(block));
  }
  rows.clear();
  const PartTaker into_sink = all_into(sink);
  co_await finer.finish(into_sink, context);
}

}  // namespace weft::execops
