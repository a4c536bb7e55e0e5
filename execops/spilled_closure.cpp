#include "execops/spilled_closure.h"

#include <algorithm>

namespace weft::execops {
namespace {

const Variable kNode = "#node";
const Variable kNext = "#next";
const Variable kNumber = "#number";
const Variable kFrom = "#from";
constexpr size_t kNodesInBlock = 32;
constexpr size_t kCacheShare = 10;

void rename(Batch& batch, const Variable& from, const Variable& to) { std::ranges::replace(batch.variables, from, to); }

sparql::VariableSet with_graph(sparql::VariableSet variables, const federation::Reach& reach) {
  if (!reach.graph.empty()) variables.insert(reach.graph);
  return variables;
}

}  // namespace

SpilledClosure::Graph::Graph(size_t cache_bytes, MemoryAccount& memory)
    : last_step(cache_bytes, memory),
      earlier_step(cache_bytes, memory),
      step_end(cache_bytes, memory),
      reached_from(cache_bytes, memory),
      queue(cache_bytes / 4, memory) {}

SpilledClosure::SpilledClosure(const federation::Reach& reach, const Execution& execution, Workspace& workspace)
    : reach_(reach),
      execution_(execution),
      workspace_(workspace),
      place_(with_graph({kNode}, reach).list()),
      steps_(workspace),
      nodes_(workspace) {}

void SpilledClosure::add(const Batch& steps) {
  Batch kept{steps.rows, {kNode, kNext}, {*steps.find(reach_.from), *steps.find(reach_.to)}};
  if (const rdf::Column* graphs = steps.find(reach_.graph)) kept.set(reach_.graph, *graphs);
  steps_.add(kept);
}

Task<> SpilledClosure::walk(const Batch* starts, Sink& sink, async::Context context) {
  if (steps_.rows() >= UINT32_MAX / 2) throw Error("a path has more steps than the limit of 2^31");
  co_await number_nodes(starts, context);
  Graph graph(workspace_.memory().limit() / kCacheShare, workspace_.memory());
  co_await link_steps(graph, context);
  for (size_t i = 0; i < (starts != nullptr ? origins_.size() : node_count_); ++i)
    co_await walk_from(starts != nullptr ? origins_[i] : static_cast<uint32_t>(i + 1), graph, sink, context);
  co_await sink.push(take_pairs());
}

Task<> SpilledClosure::number_nodes(const Batch* starts, async::Context context) {
  rdf::RowSet wanted({kNode});
  if (starts != nullptr) wanted.insert({starts->rows, {kNode}, starts->columns});
  std::mutex mutex;
  FunctionSink number([&](Batch nodes) -> Task<> {
    const std::scoped_lock lock(mutex);
    for (const uint32_t row : wanted.select_present(nodes)) origins_.push_back(node_count_ + 1 + row);
    rdf::Column numbers(nodes.rows);
    for (rdf::Term& each : numbers) each = rdf::Term::integer(++node_count_);
    nodes.set(kNumber, std::move(numbers));
    for (size_t first = 0, room = 0; first < nodes.rows; first += room) {
      room = kNodesInBlock - nodes_.rows() % kNodesInBlock;
      nodes_.add_to_block(nodes.slice(first, room));
      if (nodes_.rows() % kNodesInBlock == 0) nodes_.flush();
    }
    co_return;
  });
  Sieve sieve(place_, {}, 0, workspace_);
  FunctionSink sift([&](Batch steps) -> Task<> {
    for (const Variable* end : {&kNode, &kNext}) {
      Batch nodes = steps;
      nodes.set(kNode, *steps.find(*end));
      nodes.keep_columns(place_);
      nodes.keep_rows(sieve.admit(nodes));
      co_await number.push(std::move(nodes));
    }
  });
  co_await steps_.push_to(sift, context);
  co_await sieve.finish(number, context);
  nodes_.flush();
}

Task<> SpilledClosure::look_up_nodes(SpilledRows& rows, const Variable& number, sparql::VariableSet kept, Sink& sink,
                                     async::Context context) {
  kept.insert(number);
  const JoinProgram program({.shared = place_, .output = std::move(kept)}, {.variables = place_}, execution_);
  HashJoin join(program, workspace_);
  Batch nodes;
  for (size_t block = 0; block < nodes_.blocks(); ++block) {
    context.throw_if_stopped();
    nodes.append(nodes_.read(block));
    if (nodes.rows < RowStore::kChunkRows && block + 1 < nodes_.blocks()) continue;
    rename(nodes, kNumber, number);
    join.add(std::exchange(nodes, {}));
  }
  FunctionSink probe([&](Batch batch) { return join.probe(std::move(batch), sink, context); });
  co_await rows.push_to(probe, context);
  rows.clear();
  co_await join.drain(sink, context);
}

Task<> SpilledClosure::link_steps(Graph& graph, async::Context context) {
  SpilledRows half_numbered(workspace_);
  FunctionSink keep([&](Batch steps) -> Task<> {
    rename(steps, kNext, kNode);
    half_numbered.add(steps);
    co_return;
  });
  const sparql::VariableSet ends = with_graph({kNext}, reach_);
  co_await look_up_nodes(steps_, kFrom, ends, keep, context);

  std::mutex mutex;
  FunctionSink link([&](Batch steps) -> Task<> {
    const rdf::Columns numbers(steps, std::array{kFrom, kNumber});
    const std::scoped_lock lock(mutex);
    for (size_t row = 0; row < steps.rows; ++row) {
      const uint32_t step = ++graph.steps;
      graph.step_end.exchange(step, static_cast<uint32_t>(numbers.at(row, 1).small_integer()));
      graph.earlier_step.exchange(step, graph.last_step.exchange(numbers.at(row, 0).small_integer(), step));
    }
    co_return;
  });
  const sparql::VariableSet origin = {kFrom};
  co_await look_up_nodes(half_numbered, kNumber, origin, link, context);
}

Task<> SpilledClosure::walk_from(uint32_t origin, Graph& graph, Sink& sink, const async::Context& context) {
  if (reach_.skips_start) graph.reached_from.exchange(origin, origin);
  graph.queue.exchange(0, origin);
  for (size_t next = 0, end = 1; next < (reach_.single_step ? 1 : end); ++next) {
    context.throw_if_stopped();
    for (uint32_t step = graph.last_step.get(graph.queue.get(next)); step != 0; step = graph.earlier_step.get(step)) {
      const uint32_t node = graph.step_end.get(step);
      if (graph.reached_from.exchange(node, origin) == origin) continue;
      graph.queue.exchange(end++, node);
      froms_.push_back(origin);
      tos_.push_back(node);
      if (tos_.size() >= execution_.settings().batch_rows) co_await sink.push(take_pairs());
    }
  }
}

Batch SpilledClosure::take_pairs() {
  if (tos_.empty()) return {};
  Batch pairs = nodes_of(std::exchange(froms_, {}));
  Batch ends = nodes_of(std::exchange(tos_, {}));
  rename(pairs, kNode, reach_.from);
  pairs.set(reach_.to, *ends.find(kNode));
  pairs.keep_alive(ends);
  return pairs;
}

Batch SpilledClosure::nodes_of(const rdf::Selection& numbers) const {
  Batch nodes{numbers.size(), place_, std::vector(place_.size(), rdf::Column(numbers.size()))};
  rdf::Arena& arena = nodes.new_arena();
  const auto block_of = [&](uint32_t row) { return (numbers[row] - 1) / kNodesInBlock; };
  rdf::Selection rows = rdf::all_rows(numbers.size());
  std::ranges::sort(rows, {}, block_of);
  for (size_t next = 0; next < rows.size();) {
    const size_t number = block_of(rows[next]);
    const Batch block = nodes_.read(number);
    const rdf::Columns columns(block, place_);
    for (; next < rows.size() && block_of(rows[next]) == number; ++next) {
      for (size_t i = 0; i < place_.size(); ++i)
        nodes.columns[i][rows[next]] = arena.copy(columns.at((numbers[rows[next]] - 1) % kNodesInBlock, i));
    }
  }
  return nodes;
}

}  // namespace weft::execops
