// A chain of joins. It runs as stages with a queue between them. A stage takes a round of rows, fetches at once what
// its steps need for them, and probes. A step without keys is a hash join; one with keys is a bind join until it finds
// the whole cheaper.
#include <algorithm>
#include <deque>

#include "execops/batch_queue.h"
#include "execops/fetch.h"
#include "execops/hash_join.h"
#include "execops/key_rounds.h"
#include "execops/operators.h"
#include "execops/symmetric_join.h"

namespace weft::execops {
namespace {

using Round = BatchQueue::Round;

// A bind join remembers what it has fetched, so that no key is sent twice, up to this size.
constexpr size_t kRememberedBytes = size_t{32} << 20;
constexpr double kBytesOfRow = 100;

struct Step {
  Step(JoinStep step, const Execution& execution)
      : right(std::move(step.right)),
        program(std::move(step.semantics), std::move(step.scheme), execution),
        flow(std::move(step.keys)) {}

  /// It can be fetched before any left row has come.
  bool is_independent() const { return flow.variables.empty() && flow.addresses.empty(); }

  OperatorPtr right;
  JoinProgram program;
  federation::KeyFlow flow;
};

/// What a step has fetched. The rows of its right side are pushed here.
struct RunningStep final : Sink {
  RunningStep(const Step& planned, Workspace& workspace)
      : step(planned), keys(planned.flow), table(planned.program, workspace) {}

  Task<> push(Batch batch) override {
    keys.keep_requested(batch);
    table.add(std::move(batch));
    co_return;
  }

  /// Drops what the next run cannot use.
  void end_run() {
    if (step.flow.outlasts_run && !table.has_spilled() && !is_awaited()) return;
    table.clear();
    keys.restart();
    has_arrived = false;
  }

  bool is_awaited() const { return step.is_independent() && !has_arrived; }

  const Step& step;
  KeyRounds keys;
  HashJoin table;
  bool has_arrived = false;
};

class RunningJoin {
 public:
  RunningJoin(Execution& execution, Workspace& workspace, std::deque<RunningStep>& steps, size_t first_round_rows,
              Run run)
      : execution_(execution),
        settings_(execution.settings()),
        first_round_rows_(first_round_rows),
        round_bytes_(workspace.memory().limit() / kRoundShare),
        run_(std::move(run)),
        steps_(steps) {}

  Task<> join(const Part& left, Sink& sink) {
    if (steps_.empty()) co_return co_await left(sink, run_.context);
    const auto run_stages = [&](async::Context context) {
      return BatchQueue::connect(settings_.queue_batches, context, left, [&](BatchQueue& queue, async::Context lane) {
        return run_from(0, queue, sink, lane);
      });
    };
    if (std::ranges::none_of(steps_, [](const RunningStep& running) { return running.step.is_independent(); })) {
      co_return co_await run_stages(run_.context);
    }
    async::StopScope scope(run_.context);
    std::atomic<bool> joined = false;
    try {
      co_await async::both(
          scope, [&](async::Context lane) { return fetch_independent(lane); },
          [&](async::Context lane) -> Task<> {
            co_await run_stages(lane);
            // If the rows ran out early, a table that is still being fetched is not needed.
            joined = true;
            scope.stop();
          });
    } catch (const Error&) {
      if (!joined) throw;
    }
  }

 private:
  Task<> fetch_independent(async::Context context) {
    std::vector<Invocation> invocations;
    for (RunningStep& running : steps_) {
      if (running.is_awaited()) invocations.push_back({running.step.right.get(), nullptr, &running});
    }
    co_await run_together(execution_, invocations, run_.in(context));
    for (RunningStep& running : steps_) {
      if (!running.is_awaited()) continue;
      co_await running.table.prepare(context);
      running.has_arrived = true;
    }
    const std::scoped_lock lock(mutex_);
    has_independent_ = true;
    independent_arrived_.notify_all();
  }

  Task<> run_from(size_t first, BatchQueue& input, Sink& sink, async::Context context) {
    const federation::KeyFlow& flow = steps_[first].step.flow;
    // A round costs a request a source, so with many sources it pays to wait longer for a full one.
    RoundSizes sizes(
        first_round_rows_, round_bytes_,
        flow.remote ? settings_.batch_wait * std::max<size_t>(1, flow.sources / 4) : async::Clock::duration());
    Task<Round> taking = flow.single_round ? input.take({}, context) : sizes.take_next(input, context);
    Round round = co_await taking;
    if (round.rows == 0) co_return;
    const size_t end = end_of_stage(first, round.rows);
    const auto stage = [&](Sink& output, async::Context lane) {
      return run_stage(first, end, std::move(round), sizes, input, output, lane);
    };
    if (end == steps_.size()) co_return co_await stage(sink, context);
    co_await BatchQueue::connect(settings_.queue_batches, context, stage, [&](BatchQueue& queue, async::Context lane) {
      return run_from(end, queue, sink, lane);
    });
  }

  /// A later step shares the stage's round trip if its keys are known already, unless the steps before it would spare
  /// it more keys than a round trip is worth.
  size_t end_of_stage(size_t first, size_t rows) const {
    double kept = 1;
    bool has_round_trip = false;
    bool may_spill = false;
    size_t end = first;
    for (; end < steps_.size(); ++end) {
      const federation::KeyFlow& flow = steps_[end].step.flow;
      const bool is_independent = steps_[end].step.is_independent();
      const double waste = static_cast<double>(rows) * (1 - kept) * flow.key_cost;
      const bool pays = has_round_trip && !may_spill && flow.remote && waste <= flow.round_cost;
      if (end > first && !is_independent && (flow.single_round || flow.ready_at_step > first || !pays)) break;
      has_round_trip |= !is_independent;
      may_spill |= is_independent && flow.whole_cost * kBytesOfRow > static_cast<double>(round_bytes_);
      kept *= std::min(1.0, flow.selectivity);
    }
    return end;
  }

  Task<> run_stage(size_t first, size_t end, Round round, RoundSizes& sizes, BatchQueue& input, Sink& sink,
                   async::Context context) {
    std::deque<FunctionSink> probes;
    // Where the rows go after each step, from the last one to before the first.
    std::vector<Sink*> outlets = {&sink};
    for (size_t i = end; i-- > first;) {
      outlets.push_back(&probes.emplace_back([&table = steps_[i].table, next = outlets.back(), &context](Batch batch) {
        return table.probe(std::move(batch), *next, context);
      }));
    }
    Sink& entrance = *outlets.back();
    const auto drain_before = [&](size_t stop) -> Task<> {
      for (size_t i = first; i < stop; ++i) co_await steps_[i].table.drain(*outlets[end - 1 - i], context);
    };
    while (round.rows > 0) {
      co_await fetch_round(first, end, round, context);
      co_await async::for_each(context, round.batches.size(), run_.threads(), [&](size_t i, const async::Context&) {
        return entrance.push(std::move(round.batches[i]));
      });
      // Rows that were put off must get past the steps whose tables last only for this round.
      size_t keyed_end = end;
      while (keyed_end > first && steps_[keyed_end - 1].keys.is_whole() &&
             steps_[keyed_end - 1].step.flow.addresses.empty())
        --keyed_end;
      co_await drain_before(keyed_end);
      if (keyed_end == first) break;
      round = co_await sizes.take_next(input, context);
    }
    if (round.rows > 0) {
      co_await async::for_each(context, run_.threads(), run_.threads(), [&](size_t, async::Context lane) {
        return input.pass_rest_to(entrance, settings_.batch_rows, std::move(lane));
      });
    }
    co_await drain_before(end);
  }

  Task<> fetch_round(size_t first, size_t end, const Round& round, async::Context context) {
    Addresses addresses = run_.addresses != nullptr ? *run_.addresses : Addresses();
    Run run = run_.in(context);
    run.addresses = &addresses;
    std::vector<Invocation> invocations;
    bool needs_independent = false;
    for (size_t i = first; i < end; ++i) {
      RunningStep& running = steps_[i];
      const federation::KeyFlow& flow = running.step.flow;
      needs_independent |= running.step.is_independent();
      if (running.keys.is_whole() && flow.addresses.empty()) continue;
      for (const Variable& variable : flow.addresses) addresses[variable] = values_of(variable, round);
      if (running.table.has_spilled() ||
          running.table.bytes() + running.keys.bytes() > std::min(kRememberedBytes, round_bytes_)) {
        running.table.clear();
        running.keys.forget();
      }
      const std::shared_ptr<const Batch> keys = running.keys.next_keys(round.batches);
      if (!keys) running.table.clear();
      if (keys && flow.one_key_at_a_time) {
        co_await fetch_key_by_key(running, *keys, run);
      } else if (!keys || keys->rows > 0) {
        invocations.push_back({running.step.right.get(), keys, &running});
      }
    }
    co_await run_together(execution_, invocations, run);
    for (size_t i = first; i < end; ++i) {
      if (!steps_[i].step.is_independent()) co_await steps_[i].table.prepare(context);
    }
    std::unique_lock lock(mutex_);
    while (needs_independent && !has_independent_) co_await independent_arrived_.wait(lock, context);
  }

  static Task<> fetch_key_by_key(RunningStep& running, const Batch& keys, Run run) {
    for (size_t row = 0; row < keys.rows; ++row) {
      const auto key = std::make_shared<Batch>(keys.slice(row, 1));
      rdf::RowSet wanted(key->variables);
      wanted.insert(*key);
      FunctionSink sift([&](Batch batch) {
        batch.keep_rows(wanted.select_present(batch));
        return running.push(std::move(batch));
      });
      co_await running.step.right->run(run.with_keys(key), sift);
    }
  }

  static std::shared_ptr<const Batch> values_of(const Variable& variable, const Round& round) {
    rdf::RowSet values({variable});
    for (const Batch& batch : round.batches) values.insert(batch);
    return std::make_shared<Batch>(values.rows());
  }

  Execution& execution_;
  const federation::Settings& settings_;
  size_t first_round_rows_, round_bytes_;
  Run run_;
  std::deque<RunningStep>& steps_;
  std::mutex mutex_;
  async::Signal independent_arrived_;
  bool has_independent_ = false;
};

class Join final : public Operator {
 public:
  Join(Execution& execution, OperatorPtr left, std::vector<JoinStep> steps, size_t first_round_rows)
      : Operator(execution), left_(std::move(left)), first_round_rows_(first_round_rows) {
    for (JoinStep& step : steps) {
      if (step.scheme.is_symmetric) {
        symmetric_.emplace(std::move(step), execution);
      } else {
        steps_.emplace_back(std::move(step), execution);
      }
    }
  }

 private:
  Task<> produce(Run run, Sink& sink) override {
    const Part left = [&](Sink& rows, async::Context lane) {
      if (!symmetric_) return left_->run(run.in(std::move(lane)), rows);
      return join_symmetrically(*left_, *symmetric_->right, symmetric_->program, workspace(), run.in(std::move(lane)),
                                rows);
    };
    std::deque<RunningStep> steps = exchange_kept({});
    for (size_t i = steps.size(); i < steps_.size(); ++i) steps.emplace_back(steps_[i], workspace());
    RunningJoin running(execution(), workspace(), steps, first_round_rows_, run);
    co_await running.join(left, sink);
    // Only with a seed or keys may another run follow.
    if (run.seed == nullptr && !run.keys) co_return;
    for (RunningStep& step : steps) step.end_run();
    exchange_kept(std::move(steps));
  }

  std::deque<RunningStep> exchange_kept(std::deque<RunningStep> steps) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(kept_, std::move(steps));
  }

  /// Only the first step can be.
  std::optional<Step> symmetric_;
  OperatorPtr left_;
  std::deque<Step> steps_;
  size_t first_round_rows_;
  std::mutex mutex_;
  /// From the last run, for the next.
  std::deque<RunningStep> kept_;
};

}  // namespace

OperatorPtr make_join(Execution& execution, OperatorPtr left, std::vector<JoinStep> steps, size_t first_round_rows) {
  return std::make_shared<Join>(execution, std::move(left), std::move(steps), first_round_rows);
}

}  // namespace weft::execops
