#include <algorithm>

#include "execops/operators.h"
#include "rdf/row_set.h"
#include "sparql/accumulator.h"

namespace weft::execops {
namespace {

const Variable kGroupNumber = "#group";
const Variable kArgument = "#argument";

/// One aggregate's state for one run.
class RunningAggregate {
 public:
  RunningAggregate(const sparql::Aggregate& aggregate, std::vector<Variable> row_variables)
      : accumulator_(sparql::make_accumulator(aggregate)) {
    if (!aggregate.distinct) return;
    if (aggregate.argument) row_variables = {kArgument};
    row_variables.push_back(kGroupNumber);
    seen_.emplace(std::move(row_variables));
  }

  /// `values` is empty for COUNT(*).
  void add(const Batch& batch, size_t group_count, std::vector<uint32_t> groups, rdf::Column values) {
    if (!seen_) return accumulator_->add(group_count, groups, values, batch.counts);
    Batch rows = values.empty() ? batch : Batch{batch.rows, {kArgument}, {values}};
    rows.set(kGroupNumber, rdf::integer_column(groups));
    const rdf::Selection fresh = seen_->insert_new(rows);
    for (size_t i = 0; i < fresh.size(); ++i) {
      groups[i] = groups[fresh[i]];
      if (!values.empty()) values[i] = values[fresh[i]];
    }
    groups.resize(fresh.size());
    values.resize(std::min(values.size(), fresh.size()));
    accumulator_->add(group_count, groups, values, {});
  }

  rdf::Column finish(size_t group_count, rdf::Arena& arena) { return accumulator_->finish(group_count, arena); }
  size_t bytes() const { return accumulator_->bytes() + (seen_ ? seen_->bytes() : 0); }

 private:
  std::unique_ptr<sparql::Accumulator> accumulator_;
  std::optional<rdf::RowSet> seen_;
};

class Group final : public Operator {
 public:
  Group(Execution& execution, OperatorPtr input, std::vector<Variable> keys,
        const std::vector<sparql::Aggregate>& aggregates, std::vector<Variable> row_variables, Variable placeholder)
      : Operator(execution),
        input_(std::move(input)),
        keys_(std::move(keys)),
        aggregates_(aggregates),
        row_variables_(std::move(row_variables)),
        placeholder_(std::move(placeholder)) {
    for (const sparql::Aggregate& aggregate : aggregates) {
      arguments_.push_back(aggregate.argument
                               ? std::make_unique<sparql::Evaluator>(aggregate.argument, execution.environment())
                               : nullptr);
    }
  }

 private:
  struct Groups {
    std::mutex mutex;
    rdf::RowSet keys;
    std::vector<RunningAggregate> aggregates;
    Reservation reservation;
  };

  Task<> produce(Run run, Sink& sink) override {
    Groups groups{.keys = rdf::RowSet(keys_), .reservation = {memory(), "GROUP BY"}};
    for (const sparql::Aggregate& aggregate : aggregates_) groups.aggregates.emplace_back(aggregate, row_variables_);
    if (keys_.empty()) groups.keys.insert(Batch{.rows = 1});
    FunctionSink gather([&](Batch batch) -> Task<> {
      add(groups, batch);
      co_return;
    });
    co_await input_->run(run, gather);

    Batch result = groups.keys.rows();
    rdf::Arena& arena = result.new_arena();
    for (size_t i = 0; i < aggregates_.size(); ++i) {
      result.set(aggregates_[i].result, groups.aggregates[i].finish(result.rows, arena));
    }
    co_await push_in_parallel(result, run, sink);
  }

  void add(Groups& groups, Batch& batch) const {
    if (const rdf::Column* marks = batch.find(placeholder_)) {
      const std::scoped_lock lock(groups.mutex);
      groups.keys.insert(batch);
      batch.keep_rows(rdf::rows_where(batch.rows, [&](uint32_t row) { return !(*marks)[row].is_bound(); }));
      if (batch.rows == 0) return;
    }
    std::vector<rdf::Column> values;
    values.reserve(arguments_.size());
    for (const auto& argument : arguments_) values.push_back(argument ? argument->values(batch) : rdf::Column());

    const std::scoped_lock lock(groups.mutex);
    const std::vector<uint32_t> numbers = keys_.empty() ? std::vector<uint32_t>(batch.rows) : groups.keys.insert(batch);
    size_t bytes = groups.keys.bytes();
    for (size_t i = 0; i < values.size(); ++i) {
      groups.aggregates[i].add(batch, groups.keys.size(), numbers, std::move(values[i]));
      bytes += groups.aggregates[i].bytes();
    }
    groups.reservation.resize(bytes);
  }

  OperatorPtr input_;
  std::vector<Variable> keys_;
  std::vector<sparql::Aggregate> aggregates_;
  std::vector<std::unique_ptr<sparql::Evaluator>> arguments_;
  std::vector<Variable> row_variables_;
  Variable placeholder_;
};

class Bulk final : public Operator {
 public:
  Bulk(Execution& execution, OperatorPtr input, std::vector<Variable> variables)
      : Operator(execution), input_(std::move(input)), variables_(std::move(variables)) {}

 private:
  Task<> produce(Run run, Sink& sink) override {
    std::mutex mutex;
    rdf::RowSet rows(variables_);
    std::vector<rdf::Count> counts;
    Reservation reservation(memory(), "counting equal rows");
    FunctionSink gather([&](Batch batch) -> Task<> {
      const std::scoped_lock lock(mutex);
      const std::vector<uint32_t> numbers = rows.insert(batch);
      counts.resize(rows.size());
      for (size_t row = 0; row < batch.rows; ++row) {
        counts[numbers[row]] = rdf::add_counts(counts[numbers[row]], batch.count(row));
      }
      reservation.resize(rows.bytes() + counts.size() * sizeof(rdf::Count));
      co_return;
    });
    co_await input_->run(run, gather);

    Batch result = rows.rows();
    result.counts = std::move(counts);
    co_await push_in_parallel(result, run, sink);
  }

  OperatorPtr input_;
  std::vector<Variable> variables_;
};

}  // namespace

OperatorPtr make_group(Execution& execution, OperatorPtr input, std::vector<Variable> keys,
                       const std::vector<sparql::Aggregate>& aggregates, std::vector<Variable> row_variables,
                       Variable placeholder) {
  return std::make_shared<Group>(execution, std::move(input), std::move(keys), aggregates, std::move(row_variables),
                                 std::move(placeholder));
}

OperatorPtr make_bulk(Execution& execution, OperatorPtr input, std::vector<Variable> variables) {
  return std::make_shared<Bulk>(execution, std::move(input), std::move(variables));
}

}  // namespace weft::execops
