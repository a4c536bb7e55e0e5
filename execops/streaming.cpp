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
  Task<> produce(Run run, Sink& sink) override {
    FunctionSink changed([&](Batch batch) {
      change_(batch);
      return sink.push(std::move(batch));
    });
    co_await input_->run(run, changed);
  }

  OperatorPtr input_;
  std::function<void(Batch&)> change_;
};

class Distinct final : public Operator {
 public:
  Distinct(Execution& execution, OperatorPtr input, std::vector<Variable> variables)
      : Operator(execution), input_(std::move(input)), variables_(std::move(variables)) {}

 private:
  Task<> produce(Run run, Sink& sink) override {
    std::mutex mutex;
    rdf::RowSet seen(variables_);
    Reservation reservation(memory(), "DISTINCT");
    FunctionSink unique([&](Batch batch) {
      batch.counts.clear();
      std::unique_lock lock(mutex);
      const rdf::Selection fresh = seen.insert_new(batch);
      reservation.resize(seen.bytes());
      lock.unlock();
      batch.keep_rows(fresh);
      return sink.push(std::move(batch));
    });
    co_await input_->run(run, unique);
  }

  OperatorPtr input_;
  std::vector<Variable> variables_;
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
  // In order: people expect the rows of VALUES as they wrote them.
  Task<> produce(Run /*run*/, Sink& sink) override { return sink.push(*rows_); }

  std::shared_ptr<const Batch> rows_;
};

class Seed final : public Operator {
 public:
  Seed(Execution& execution, std::vector<Variable> variables) : Operator(execution), variables_(std::move(variables)) {}

 private:
  Task<> produce(Run run, Sink& sink) override {
    Batch rows = *run.seed;
    rows.keep_columns(variables_);
    return sink.push(std::move(rows));
  }

  std::vector<Variable> variables_;
};

void number_solutions(Batch& batch, Execution& execution) {
  if (batch.find(sparql::kSolutionNumber) != nullptr) return;
  const int64_t first = execution.take_numbers(batch.rows);
  rdf::Column numbers(batch.rows);
  for (size_t row = 0; row < batch.rows; ++row) numbers[row] = rdf::Term::integer(first + static_cast<int64_t>(row));
  batch.set(sparql::kSolutionNumber, std::move(numbers));
}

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
                                       if (numbered) number_solutions(batch, execution);
                                       bind_or_compare(batch, variable, evaluator->values(batch));
                                     });
}

OperatorPtr make_project(Execution& execution, OperatorPtr input, std::vector<Variable> variables) {
  return std::make_shared<Transform>(
      execution, std::move(input), [variables = std::move(variables)](Batch& batch) { batch.keep_columns(variables); });
}

OperatorPtr make_distinct(Execution& execution, OperatorPtr input, std::vector<Variable> variables) {
  return std::make_shared<Distinct>(execution, std::move(input), std::move(variables));
}

OperatorPtr make_union(Execution& execution, std::vector<OperatorPtr> inputs) {
  return std::make_shared<Union>(execution, std::move(inputs));
}

}  // namespace weft::execops
