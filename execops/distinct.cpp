#include "execops/operators.h"
#include "execops/parts.h"
#include "execops/sieve.h"
#include "execops/sorter.h"

namespace weft::execops {
namespace {

const Variable kPlace = "#place";

class Distinct final : public Operator {
 public:
  Distinct(Execution& execution, OperatorPtr input, std::vector<Variable> variables, Partitioning scheme)
      : Operator(execution), input_(std::move(input)), variables_(std::move(variables)), scheme_(std::move(scheme)) {}

 private:
  Task<> produce(Run run, Sink& sink) override {
    if (scheme_.input == Partitioning::Input::Unique) {
      FunctionSink once([&](Batch batch) {
        batch.counts.clear();
        return sink.push(std::move(batch));
      });
      co_return co_await input_->run(run, once);
    }
    co_await for_each_part(*input_, scheme_, run, workspace(),
                           [&](const Part& part, async::Context lane) { return sift(part, sink, std::move(lane)); });
  }

  Task<> sift(const Part& part, Sink& sink, async::Context context) {
    Sieve sieve(variables_, scheme_, level_within(scheme_), workspace());
    FunctionSink firsts([&](Batch batch) {
      batch.counts.clear();
      if (scheme_.keeps_order) batch.set(kPlace, execution().take_numbers(batch.rows));
      batch.keep_rows(sieve.admit(batch));
      return sink.push(std::move(batch));
    });
    co_await part(firsts, context);
    if (!scheme_.keeps_order) co_return co_await sieve.finish(sink, context);

    // The rows that were put off all came after those that have passed.
    const SortOrder by_place{{kPlace}, {false}};
    Sorter sorter(by_place, scheme_, settings(), workspace());
    FunctionSink gather([&](Batch batch) { return sorter.add(std::move(batch), context); });
    co_await sieve.finish(gather, context);
    co_await sorter.finish(sink, context);
  }

  OperatorPtr input_;
  std::vector<Variable> variables_;
  Partitioning scheme_;
};

}  // namespace

OperatorPtr make_distinct(Execution& execution, OperatorPtr input, std::vector<Variable> variables,
                          Partitioning scheme) {
  return std::make_shared<Distinct>(execution, std::move(input), std::move(variables), std::move(scheme));
}

}  // namespace weft::execops
