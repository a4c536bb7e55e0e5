#include "execops/batch_queue.h"
#include "execops/hash_join.h"
#include "execops/operators.h"
#include "rdf/row_set.h"

namespace weft::execops {
namespace {

class Lateral final : public Operator {
 public:
  Lateral(Execution& execution, OperatorPtr left, OperatorPtr right, std::vector<Variable> variables,
          const sparql::JoinSemantics& semantics, size_t first_round_rows)
      : Operator(execution),
        left_(std::move(left)),
        right_(std::move(right)),
        variables_(std::move(variables)),
        program_(semantics, {.variables = {semantics.shared.front()}}, execution),
        first_round_rows_(first_round_rows) {}

 private:
  Task<> produce(Run run, Sink& sink) override {
    co_await BatchQueue::connect(
        settings().queue_batches, run.context,
        [&](Sink& queue, async::Context lane) { return left_->run(run.in(lane), queue); },
        [&](BatchQueue& queue, async::Context lane) -> Task<> {
          RoundSizes sizes(first_round_rows_, workspace().memory().limit() / kRoundShare, settings().batch_wait);
          while (true) {
            BatchQueue::Round round = co_await sizes.take_next(queue, lane);
            if (round.rows == 0) co_return;
            co_await join_round(round.batches, run.in(lane), sink);
          }
        });
  }

  Task<> join_round(std::vector<Batch>& left, Run run, Sink& sink) {
    const Variable& number = program_.semantics.shared.front();
    rdf::RowSet outer(variables_);
    for (Batch& batch : left) batch.set(number, rdf::integer_column(outer.insert(batch)));
    Batch seed = outer.rows();
    seed.set(number, rdf::integer_column(rdf::all_rows(seed.rows)));

    HashJoin table(program_, workspace());
    FunctionSink build([&](Batch batch) -> Task<> {
      table.add(std::move(batch));
      co_return;
    });
    Run inner = run.with_keys(nullptr);
    inner.seed = &seed;
    co_await right_->run(inner, build);
    for (Batch& batch : left) co_await table.probe(std::move(batch), sink, run.context);
    co_await table.drain(sink, run.context);
  }

  OperatorPtr left_, right_;
  std::vector<Variable> variables_;
  JoinProgram program_;
  size_t first_round_rows_;
};

}  // namespace

OperatorPtr make_lateral(Execution& execution, OperatorPtr left, OperatorPtr right, std::vector<Variable> variables,
                         const sparql::JoinSemantics& semantics, size_t first_round_rows) {
  return std::make_shared<Lateral>(execution, std::move(left), std::move(right), std::move(variables), semantics,
                                   first_round_rows);
}

}  // namespace weft::execops
