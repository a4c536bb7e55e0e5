#include "execops/spilled_closure.h"

#include <algorithm>

#include "execops/sieve.h"

namespace weft::execops {
namespace {

const Variable kOrigin = "#origin";
const Variable kNode = "#node";
const Variable kNext = "#next";
const Variable kIsOld = "#old";

void rename(Batch& batch, const Variable& from, const Variable& to) { std::ranges::replace(batch.variables, from, to); }

sparql::VariableSet with_graph(sparql::VariableSet variables, const federation::Reach& reach) {
  if (!reach.graph.empty()) variables.insert(reach.graph);
  return variables;
}

}  // namespace

SpilledClosure::SpilledClosure(const federation::Reach& reach, const Execution& execution, Workspace& workspace)
    : reach_(reach),
      workspace_(workspace),
      place_(with_graph({kNode}, reach).list()),
      onward_({.shared = place_, .output = with_graph({kOrigin, kNext}, reach)}, {.variables = place_}, execution),
      steps_(workspace, place_, 0),
      visited_(no_pairs()) {}

SpilledClosure::Pairs SpilledClosure::no_pairs() const {
  return std::make_unique<SpilledPartitions>(workspace_, place_, 0);
}

void SpilledClosure::add(const Batch& steps) {
  Batch kept{steps.rows, {kNode, kNext}, {*steps.find(reach_.from), *steps.find(reach_.to)}};
  if (const rdf::Column* graphs = steps.find(reach_.graph)) kept.set(reach_.graph, *graphs);
  steps_.add(kept);
}

SpilledClosure::Pairs SpilledClosure::first_steps(const Batch* starts, const async::Context& context) {
  rdf::RowSet wanted({kOrigin});
  if (starts != nullptr) wanted.insert({starts->rows, {kOrigin}, starts->columns});
  Pairs reached = no_pairs();
  for (size_t partition = 0; partition < kPartitions; ++partition) {
    for (size_t block = 0; block < steps_[partition].blocks(); ++block) {
      context.throw_if_stopped();
      Batch pairs = steps_[partition].read(block);
      rename(pairs, kNode, kOrigin);
      rename(pairs, kNext, kNode);
      reached->add(pairs, starts != nullptr ? wanted.select_present(pairs) : rdf::all_rows(pairs.rows));
    }
  }
  return reached;
}

Task<> SpilledClosure::walk(const Batch* starts, Sink& sink, async::Context context) {
  steps_.flush();
  for (Pairs reached = first_steps(starts, context); reached->rows() > 0;) {
    Pairs next = no_pairs();
    co_await async::for_each(
        context, kPartitions, context.runtime->workers().threads(),
        [&](size_t i, async::Context lane) { return step_from(i, (*reached)[i], *next, sink, std::move(lane)); });
    reached = std::move(next);
  }
}

Task<> SpilledClosure::step_from(size_t partition, SpilledRows& reached, SpilledPartitions& next, Sink& sink,
                                 async::Context context) {
  if (reached.rows() == 0) co_return;
  SpilledRows& visited = (*visited_)[partition];
  HashJoin frontier(onward_, workspace_, 1);
  FunctionSink take_new([&](Batch pairs) -> Task<> {
    const rdf::Columns columns(pairs, std::array{kIsOld, kOrigin, kNode});
    pairs = pairs.take(rdf::rows_where(pairs.rows, [&](uint32_t row) {
      return !columns.at(row, 0).is_bound() && !(reach_.skips_start && columns.at(row, 1) == columns.at(row, 2));
    }));
    if (pairs.rows == 0) co_return;
    pairs.keep_columns(with_graph({kOrigin, kNode}, reach_).list());
    visited.add(pairs);
    if (!reach_.single_step) frontier.add(pairs);
    rename(pairs, kOrigin, reach_.from);
    rename(pairs, kNode, reach_.to);
    co_await sink.push(std::move(pairs));
  });
  {
    // The pairs that have been given go through first, so that they hold back their repeats.
    Sieve sieve(with_graph({kOrigin, kNode}, reach_).list(), {}, 1, workspace_);
    FunctionSink remember([&](Batch old) -> Task<> {
      old.set(kIsOld, rdf::Column(old.rows, rdf::Term::boolean(true)));
      sieve.admit(old);
      co_return;
    });
    FunctionSink sift([&](Batch pairs) {
      pairs.keep_rows(sieve.admit(pairs));
      return take_new.push(std::move(pairs));
    });
    co_await visited.push_to(remember, context);
    co_await reached.push_to(sift, context);
    co_await sieve.finish(take_new, context);
  }
  if (frontier.bytes() == 0 && !frontier.has_spilled()) co_return;

  FunctionSink arrive([&](Batch pairs) -> Task<> {
    rename(pairs, kNext, kNode);
    next.add(pairs);
    co_return;
  });
  FunctionSink probe([&](Batch steps) { return frontier.probe(std::move(steps), arrive, context); });
  co_await steps_[partition].push_to(probe, context);
  co_await frontier.drain(arrive, context);
}

}  // namespace weft::execops
