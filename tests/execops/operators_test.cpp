#include "execops/operators.h"

#include <gtest/gtest.h>

#include "execops/join_table.h"
#include "execops/output_gate.h"
#include "tests/execops/pausing_reader.h"

namespace weft::execops {
namespace {

using rdf::Term;

/// The numbers below `count`, or without end, each divided by `repeats`, a row a batch.
class Numbers final : public Operator {
 public:
  Numbers(Execution& execution, Variable variable, int64_t count, int64_t repeats = 1)
      : Operator(execution), variable_(std::move(variable)), count_(count), repeats_(repeats) {}

 private:
  Task<> produce(Run /*run*/, Sink& sink) override {
    for (int64_t i = 0; i < count_; ++i) {
      Batch row{1, {variable_}, {{Term::integer(i / repeats_)}}};
      co_await sink.push(std::move(row));
    }
  }

  Variable variable_;
  int64_t count_, repeats_;
};

class OperatorsTest : public testing::Test {
 protected:
  OperatorPtr numbers(const Variable& variable, int64_t count, int64_t repeats = 1) {
    return std::make_shared<Numbers>(execution, variable, count, repeats);
  }

  OperatorPtr join_on_x(OperatorPtr left, OperatorPtr right) {
    return make_join(execution, std::move(left), {{std::move(right), {.shared = {"x"}, .output = {"x"}}, {}}}, 100);
  }

  Batch run(const OperatorPtr& root) { return read_with_pauses(runtime, root); }

  async::Runtime runtime{async::make_thread_executor(4)};
  federation::Settings settings{.batch_rows = 3};
  MemoryAccount budget{nullptr};
  Execution execution{settings, {}, budget};
};

TEST_F(OperatorsTest, AJoinThatFansOutResumesAfterEachPauseInSmallBatches) {
  const OperatorPtr join = join_on_x(numbers("x", 40, 20), numbers("x", 150, 50));
  EXPECT_EQ(run(join).rows, 2 * 20 * 50);
  EXPECT_GE(join->counters().batches, 2 * 20 * 50 / settings.batch_rows);
}

TEST_F(OperatorsTest, AJoinHoldsNoLeftRowsWhileLaterStepsWorkOnItsLastBatch) {
  const JoinProgram program({.shared = {"x"}, .output = {"x"}}, {}, execution);
  Workspace workspace(budget);
  JoinTable table(program, workspace);
  table.add(run(numbers("x", 5, 5)));
  const auto owner = std::make_shared<int>();
  std::vector<int64_t> batches_alive;
  FunctionSink later_step([&](Batch /*rows*/) -> Task<> {
    batches_alive.push_back(owner.use_count() - 1);
    co_return;
  });
  Batch left{.rows = 1, .variables = {"x"}, .columns = {{Term::integer(0)}}, .owners = {owner}};
  const async::Context context{&runtime};
  async::wait(runtime, table.probe(std::move(left), later_step, context));
  EXPECT_EQ(batches_alive, (std::vector<int64_t>{2, 1}));
}

TEST_F(OperatorsTest, ASymmetricJoinGivesRowsThoughNeitherSideEnds) {
  const JoinStep step{
      numbers("x", INT64_MAX), {.shared = {"x"}, .output = {"x"}}, {}, {.variables = {"x"}, .is_symmetric = true}};
  const OperatorPtr join = make_join(execution, numbers("x", INT64_MAX), {step}, 100);
  EXPECT_EQ(run(make_slice(execution, join, 0, 10, {})).rows, 10);
}

TEST_F(OperatorsTest, ALimitStopsInputsThatHaveNoEnd) {
  const OperatorPtr endless = make_union(execution, {numbers("x", INT64_MAX), numbers("x", INT64_MAX, INT64_MAX)});
  EXPECT_EQ(run(make_slice(execution, join_on_x(endless, numbers("x", 5)), 2, 10, {})).rows, 10);
}

TEST_F(OperatorsTest, AJoinMultipliesCountsPast64Bits) {
  OperatorPtr product = make_bulk(execution, numbers("x", 1024, 1024), {"x"});
  for (int i = 1; i < 7; ++i) product = join_on_x(product, make_bulk(execution, numbers("x", 1024, 1024), {"x"}));
  const Batch total = run(make_group(execution, product, {}, {{.result = "n"}}, {}, ""));
  EXPECT_EQ(total.find("n")->at(0).text(), "1180591620717411303424");  // 2^70
}

TEST_F(OperatorsTest, TheGateLetsNoRowOutTwiceWhenASecondPlanRuns) {
  federation::CollectingSink reader;
  OutputGate gate(execution, {"x"}, reader);
  const async::Context context{&runtime};
  for (const int64_t rows : {5, 8}) {
    ASSERT_TRUE(gate.restart());
    gate.begin_plan(OutputGate::Risk::BlankNodes, context);
    gate.confirm();
    async::wait(runtime, numbers("x", rows, 2)->run({context}, gate));
  }
  async::wait(runtime, gate.finish());
  const std::array<uint32_t, 8> expected = {0, 0, 1, 1, 2, 2, 3, 3};
  EXPECT_EQ(reader.take().columns.at(0), rdf::integer_column(expected));
}

}  // namespace
}  // namespace weft::execops
