#include <fmt/core.h>

#include "execops/grouping.h"
#include "execops/operators.h"
#include "execops/parts.h"
#include "execops/sieve.h"

namespace weft::execops {
namespace {

const rdf::Term kNoAggregate = rdf::Term::integer(-1);

class Group final : public Operator {
 public:
  Group(Execution& execution, OperatorPtr input, GroupProgram program, std::vector<Variable> row_variables,
        Variable placeholder)
      : Operator(execution),
        input_(std::move(input)),
        program_(std::move(program)),
        placeholder_(std::move(placeholder)) {
    sparql::VariableSet kept(program_.keys);
    for (size_t i = 0; i < program_.aggregates.size(); ++i) {
      const sparql::ExprPtr& argument = program_.aggregates[i].argument;
      const Variable* variable = argument ? argument->as<Variable>() : nullptr;
      const Variable column = variable != nullptr ? *variable : argument ? fmt::format("#argument{}", i) : "";
      program_.arguments.push_back(column);
      if (argument && variable == nullptr) evaluators_.try_emplace(column, argument, execution.environment());
      if (program_.aggregates[i].distinct) {
        const sparql::VariableSet told_apart =
            argument ? sparql::VariableSet{column} : sparql::VariableSet(row_variables);
        distinct_variables_[i] = (told_apart | sparql::VariableSet(program_.keys)).list();
      } else {
        kept.insert(column);
      }
    }
    kept_ = kept.list();
  }

 private:
  /// One for each aggregate with DISTINCT, by its place.
  using Sieves = std::map<size_t, Sieve>;

  Task<> produce(Run run, Sink& sink) override { return produce_parts(std::move(run), all_into(sink)); }

  Task<> produce_parts(Run run, PartTaker take) override {
    co_await for_each_part(*input_, program_.scheme, run, workspace(),
                           [&](const Part& rows, async::Context lane) -> Task<> {
                             Grouping grouping(program_, level_within(program_.scheme), workspace());
                             co_await add_all(rows, grouping, lane);
                             if (program_.scheme.input == Partitioning::Input::Whole)
                               co_return co_await grouping.finish(take, lane);
                             const Part groups = [&](Sink& sink, async::Context inner) {
                               return grouping.finish(all_into(sink), std::move(inner));
                             };
                             co_await take(groups, lane);
                           });
  }

  Task<> add_all(const Part& rows, Grouping& grouping, async::Context context) {
    Sieves sieves;
    for (const auto& [place, variables] : distinct_variables_)
      sieves.try_emplace(place, variables, Partitioning{.is_parallel = program_.scheme.is_parallel},
                         level_within(program_.scheme), workspace());
    if (program_.keys.empty() && !program_.counts_rows) grouping.add({1, {GroupProgram::kOnlyFor}, {{kNoAggregate}}});
    FunctionSink gather([&](Batch batch) -> Task<> {
      add(std::move(batch), sieves, grouping);
      co_return;
    });
    co_await rows(gather, context);
    for (auto& entry : sieves) {
      FunctionSink late([&](Batch batch) -> Task<> {
        add_for(rdf::Term::integer(static_cast<int64_t>(entry.first)), std::move(batch), grouping);
        co_return;
      });
      co_await entry.second.finish(late, context);
    }
  }

  void add(Batch batch, Sieves& sieves, Grouping& grouping) const {
    if (const rdf::Column* marks = batch.find(placeholder_)) {
      add_for(kNoAggregate, batch, grouping);
      batch.keep_rows(rdf::rows_where(batch.rows, [&](uint32_t row) { return !(*marks)[row].is_bound(); }));
      if (batch.rows == 0) return;
    }
    for (const auto& [column, evaluator] : evaluators_) batch.set(column, evaluator.values(batch));
    for (auto& [place, sieve] : sieves) {
      Batch values = batch;
      values.keep_columns(distinct_variables_.at(place));
      values.counts.clear();
      values.keep_rows(sieve.admit(values));
      add_for(rdf::Term::integer(static_cast<int64_t>(place)), std::move(values), grouping);
    }
    if (!sieves.empty() && sieves.size() == program_.aggregates.size()) return;
    batch.keep_columns(kept_);
    grouping.add(batch);
  }

  static void add_for(rdf::Term aggregate, Batch batch, Grouping& grouping) {
    batch.set(GroupProgram::kOnlyFor, rdf::Column(batch.rows, aggregate));
    grouping.add(batch);
  }

  OperatorPtr input_;
  GroupProgram program_;
  Variable placeholder_;
  std::map<Variable, sparql::Evaluator> evaluators_;
  /// For each aggregate with DISTINCT, the keys and what it tells rows apart by.
  std::map<size_t, std::vector<Variable>> distinct_variables_;
  /// What the other aggregates read.
  std::vector<Variable> kept_;
};

}  // namespace

OperatorPtr make_group(Execution& execution, OperatorPtr input, std::vector<Variable> keys,
                       const std::vector<sparql::Aggregate>& aggregates, std::vector<Variable> row_variables,
                       Variable placeholder, Partitioning scheme) {
  GroupProgram program{.keys = std::move(keys), .aggregates = aggregates, .scheme = std::move(scheme)};
  return std::make_shared<Group>(execution, std::move(input), std::move(program), std::move(row_variables),
                                 std::move(placeholder));
}

OperatorPtr make_bulk(Execution& execution, OperatorPtr input, std::vector<Variable> variables, Partitioning scheme) {
  GroupProgram program{.keys = std::move(variables), .counts_rows = true, .scheme = std::move(scheme)};
  return std::make_shared<Group>(execution, std::move(input), std::move(program), std::vector<Variable>(), "");
}

}  // namespace weft::execops
