#include <fmt/core.h>

#include "execops/operators.h"
#include "execops/parts.h"
#include "execops/sorter.h"

namespace weft::execops {
namespace {

class Sort final : public Operator {
 public:
  Sort(Execution& execution, OperatorPtr input, const std::vector<sparql::OrderKey>& keys,
       std::optional<uint64_t> limit, Partitioning scheme)
      : Operator(execution), input_(std::move(input)), limit_(limit.value_or(UINT64_MAX)), scheme_(std::move(scheme)) {
    for (const sparql::OrderKey& key : keys) {
      const Variable* variable = key.value->as<Variable>();
      order_.variables.push_back(variable != nullptr ? *variable : fmt::format("#order{}", order_.variables.size()));
      order_.descending.push_back(key.descending);
      evaluators_.push_back(
          variable == nullptr ? std::make_unique<sparql::Evaluator>(key.value, execution.environment()) : nullptr);
    }
  }

 private:
  Task<> produce(Run run, Sink& sink) override {
    co_await for_each_part(*input_, scheme_, run, workspace(), [&](const Part& part, async::Context lane) -> Task<> {
      Sorter sorter(order_, scheme_, settings(), workspace(), limit_);
      FunctionSink gather([&](Batch batch) {
        for (size_t i = 0; i < evaluators_.size(); ++i) {
          if (evaluators_[i]) batch.set(order_.variables[i], evaluators_[i]->values(batch));
        }
        return sorter.add(std::move(batch), lane);
      });
      co_await part(gather, lane);
      co_await sorter.finish(sink, lane);
    });
  }

  OperatorPtr input_;
  uint64_t limit_;
  Partitioning scheme_;
  SortOrder order_;
  /// Null for a key that is a variable.
  std::vector<std::unique_ptr<sparql::Evaluator>> evaluators_;
};

}  // namespace

OperatorPtr make_sort(Execution& execution, OperatorPtr input, const std::vector<sparql::OrderKey>& keys,
                      std::optional<uint64_t> limit, Partitioning scheme) {
  return std::make_shared<Sort>(execution, std::move(input), keys, limit, std::move(scheme));
}

}  // namespace weft::execops
