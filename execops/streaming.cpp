// The operators that hold no rows back.
#include "execops/fetch.h"
#include "execops/operators.h"
#include "rdf/row_set.h"

namespace weft::execops {
namespace {

/// Changes each batch in place, on the worker that pushed it.
class Transform final : public Operator {
 public:
  Transform(Execution& execution, OperatorPtr input, std::function<void(Batch&)> change)
      : Operator(execution), input_(std::move(input)), change_(std::move(change)) {}

 private:
  FunctionSink changing(Sink& sink) const {
    return FunctionSink([this, &sink](Batch batch) {
      change_(batch);
      return sink.push(std::move(batch));
    });
  }

  Task<> produce(Run run, Sink& sink) override {
    FunctionSink changed = changing(sink);
    co_await input_->run(run, changed);
  }

  Task<> produce_parts(Run run, PartTaker take) override {
    return input_->run_in_parts(std::move(run),
                                through([this](Sink& sink) { return changing(sink); }, std::move(take)));
  }

  OperatorPtr input_;
  std::function<void(Batch&)> change_;
};

class Union final : public Operator {
 public:
  Union(Execution& execution, std::vector<OperatorPtr> inputs) : Operator(execution), inputs_(std::move(inputs)) {}

 private:
  static constexpr size_t kBranchesTogether = 48;
  static constexpr size_t kGroupsAtOnce = 4;

  Task<> produce(Run run, Sink& sink) override {
    std::vector<Invocation> branches;
    branches.reserve(inputs_.size());
    for (const OperatorPtr& input : inputs_) branches.push_back({input.get(), run.keys, &sink});
    const size_t groups = (branches.size() + kBranchesTogether - 1) / kBranchesTogether;
    co_await async::for_each(run.context, groups, kGroupsAtOnce, [&](size_t group, async::Context lane) {
      const auto rest = std::span(branches).subspan(group * kBranchesTogether);
      return run_together(execution(), rest.first(std::min(rest.size(), kBranchesTogether)), run.in(lane));
    });
  }

  std::vector<OperatorPtr> inputs_;
};

class Rows final : public Operator {
 public:
  Rows(Execution& execution, std::shared_ptr<const Batch> rows) : Operator(execution), rows_(std::move(rows)) {}

 private:
  // People expect the rows of VALUES in order, as far as they can have typed them.
  static constexpr size_t kOrderedRows = 250'000;

  Task<> produce(Run run, Sink& sink) override {
    const size_t size = settings().batch_rows;
    co_await async::for_each(
        run.context, (rows_->rows + size - 1) / size, rows_->rows > kOrderedRows ? run.threads() : 1,
        [&](size_t part, const async::Context&) { return sink.push(rows_->slice(part * size, size)); });
  }

  std::shared_ptr<const Batch> rows_;
};

class Seed final : public Operator {
 public:
  Seed(Execution& execution, std::vector<Variable> variables) : Operator(execution), variables_(std::move(variables)) {}

 private:
  Task<> produce(Run run, Sink& sink) override {
    Batch rows = *run.seed;
    rows.keep_columns(variables_);
    // The seed of an inner scope has a row of this one for each of its own.
    if (rows.columns.size() < run.seed->columns.size()) rows.keep_rows(rdf::RowSet(variables_).insert_new(rows));
    return sink.push(std::move(rows));
  }

  std::vector<Variable> variables_;
};

void bind_or_compare(Batch& batch, const Variable& variable, rdf::Column values) {
  const rdf::Column* bound = batch.find(variable);
  if (bound == nullptr) return batch.set(variable, std::move(values));
  const rdf::Selection agreeing = rdf::rows_where(batch.rows, [&](uint32_t row) {
    if (!values[row].is_bound()) values[row] = (*bound)[row];
    return !(*bound)[row].is_bound() || values[row] == (*bound)[row];
  });
  batch.set(variable, std::move(values));
  batch.keep_rows(agreeing);
}

}  // namespace

OperatorPtr make_rows(Execution& execution, std::shared_ptr<const Batch> rows) {
  return std::make_shared<Rows>(execution, std::move(rows));
}

OperatorPtr make_seed(Execution& execution, std::vector<Variable> variables) {
  return std::make_shared<Seed>(execution, std::move(variables));
}

OperatorPtr make_filter(Execution& execution, OperatorPtr input, const sparql::ExprPtr& condition) {
  const auto evaluator = std::make_shared<sparql::Evaluator>(condition, execution.environment());
  return std::make_shared<Transform>(execution, std::move(input),
                                     [evaluator](Batch& batch) { batch.keep_rows(evaluator->select(batch)); });
}

OperatorPtr make_extend(Execution& execution, OperatorPtr input, Variable variable, const sparql::ExprPtr& value) {
  const auto evaluator = std::make_shared<sparql::Evaluator>(value, execution.environment());
  const bool numbered = sparql::needs_solution_number(value);
  return std::make_shared<Transform>(execution, std::move(input),
                                     [evaluator, numbered, variable = std::move(variable), &execution](Batch& batch) {
                                       if (numbered && batch.find(sparql::kSolutionNumber) == nullptr)
                                         batch.set(sparql::kSolutionNumber, execution.take_numbers(batch.rows));
                                       bind_or_compare(batch, variable, evaluator->values(batch));
                                     });
}

OperatorPtr make_project(Execution& execution, OperatorPtr input, std::vector<Variable> variables) {
  return std::make_shared<Transform>(
      execution, std::move(input), [variables = std::move(variables)](Batch& batch) { batch.keep_columns(variables); });
}

OperatorPtr make_union(Execution& execution, std::vector<OperatorPtr> inputs) {
  return std::make_shared<Union>(execution, std::move(inputs));
}

}  // namespace weft::execops
