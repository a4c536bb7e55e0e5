#pragma once

#include <atomic>
#include <map>
#include <memory>

#include "execops/execution.h"
#include "execops/workspace.h"
#include "federation/sinks.h"

namespace weft::execops {

using async::Task;
using federation::FunctionSink;
using federation::Sink;
using rdf::Batch;
using rdf::Variable;

/// The values that each variable which names a SERVICE can have.
using Addresses = std::map<Variable, std::shared_ptr<const Batch>>;

/// One run of an operator. The right side of a bind join runs once for each round of keys.
struct Run {
  async::Context context;
  /// Only solutions that agree with one of these rows are wanted. Others may come, even incomplete ones, such as a
  /// group that lacks rows; whoever passed the keys drops them.
  std::shared_ptr<const Batch> keys;
  /// The outer solutions for which the pattern of an EXISTS is being evaluated.
  const Batch* seed = nullptr;
  const Addresses* addresses = nullptr;
  /// Under SERVICE SILENT a failure voids the whole service and is never a partial answer.
  Execution::Failure failure = Execution::Failure::AsSettingsSay;

  Run in(async::Context other) const { return {std::move(other), keys, seed, addresses, failure}; }
  Run with_keys(std::shared_ptr<const Batch> other) const {
    return {context, std::move(other), seed, addresses, failure};
  }
  size_t threads() const { return context.runtime->workers().threads(); }
};

/// Totals over all runs of one operator.
struct Counters {
  std::atomic<uint64_t> runs = 0, rows = 0, batches = 0;
  /// From the start of a run to its end, waiting included.
  std::atomic<int64_t> nanoseconds = 0;
};

/// Pushes some of an operator's rows, once.
using Part = std::function<Task<>(Sink&, async::Context)>;
/// Runs a part. It may be called for several at once.
using PartTaker = std::function<Task<>(const Part&, async::Context)>;

/// Puts a sink of `make`'s between each part and that of `take`.
PartTaker through(std::function<FunctionSink(Sink&)> make, PartTaker take);
/// Pushes every part into the one sink.
PartTaker all_into(Sink& sink);

/// A node of a running plan. It pushes its solutions into a sink, perhaps from many workers at once, and ends with its
/// task. The state of a run lives in that task, so an operator can run again.
class Operator {
 public:
  explicit Operator(Execution& execution) : execution_(execution), workspace_(execution.memory()) {}
  virtual ~Operator() = default;

  /// The sink gets no empty batch, and none of more than `batch_rows`.
  Task<> run(Run run, Sink& sink);
  /// The same rows, in the partitions that the plan has given the operator; without those, in one.
  Task<> run_in_parts(Run run, PartTaker take);
  const Counters& counters() const { return counters_; }
  Workspace& workspace() { return workspace_; }

  /// Stands between an operator and its sink for one run: counts, cuts, and passes a stop on to the producers.
  class Outlet final : public Sink {
   public:
    /// Without a sink, only `pass` may be called.
    Outlet(Operator& owner, const async::Context& context, Sink* sink);
    ~Outlet() override;
    Task<> push(Batch batch) override { return pass(std::move(batch), *sink_); }
    Task<> pass(Batch batch, Sink& sink);

   private:
    Operator& owner_;
    const async::Context& context_;
    Sink* sink_;
    async::Clock::time_point start_ = async::Clock::now();
  };

 protected:
  virtual Task<> produce(Run run, Sink& sink) = 0;
  virtual Task<> produce_parts(Run run, PartTaker take);

  Execution& execution() const { return execution_; }
  const federation::Settings& settings() const { return execution_.settings(); }

 private:
  Execution& execution_;
  Counters counters_;
  Workspace workspace_;
};

using OperatorPtr = std::shared_ptr<Operator>;

}  // namespace weft::execops
