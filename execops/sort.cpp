#include <fmt/core.h>

#include "execops/operators.h"
#include "sparql/ordering.h"

namespace weft::execops {
namespace {

class Sort final : public Operator {
 public:
  Sort(Execution& execution, OperatorPtr input, const std::vector<sparql::OrderKey>& keys,
       std::optional<uint64_t> limit)
      : Operator(execution), input_(std::move(input)), limit_(limit.value_or(UINT64_MAX)) {
    for (const sparql::OrderKey& key : keys) {
      const Variable* variable = key.value->as<Variable>();
      Key& added = keys_.emplace_back();
      added.column = variable != nullptr ? *variable : fmt::format("#order{}", keys_.size());
      added.descending = key.descending;
      if (variable == nullptr)
        added.evaluator = std::make_unique<sparql::Evaluator>(key.value, execution.environment());
    }
  }

 private:
  struct Key {
    Variable column;
    std::unique_ptr<sparql::Evaluator> evaluator;
    bool descending = false;
  };

  // With a limit, the rows are thinned out whenever this many more than twice the limit have gathered.
  static constexpr size_t kSpareRows = 16384;

  Task<> produce(Run run, Sink& sink) override {
    std::mutex mutex;
    Batch rows;
    Reservation reservation(memory(), "ORDER BY");
    FunctionSink gather([&](Batch batch) -> Task<> {
      add_keys(batch);
      const size_t bytes = batch.bytes();
      const std::scoped_lock lock(mutex);
      reservation.grow(bytes);
      rows.append(std::move(batch));
      if (rows.rows > kSpareRows && (rows.rows - kSpareRows) / 2 > limit_) {
        rows = rdf::detached(rows.take(first_in_order(rows)));
        reservation.resize(rows.bytes());
      }
      co_return;
    });
    co_await input_->run(run, gather);
    if (rows.rows == 0) co_return;

    const rdf::Selection order = first_in_order(rows);
    rows.share_owners();
    for (size_t first = 0; first < order.size(); first += settings().batch_rows) {
      co_await sink.push(
          rows.take(std::span(order).subspan(first, std::min(settings().batch_rows, order.size() - first))));
    }
  }

  void add_keys(Batch& batch) const {
    for (const Key& key : keys_) {
      if (key.evaluator) batch.set(key.column, key.evaluator->values(batch));
      if (batch.find(key.column) == nullptr) batch.set(key.column, rdf::Column(batch.rows));
    }
  }

  rdf::Selection first_in_order(const Batch& rows) const {
    std::vector<sparql::SortColumn> columns;
    columns.reserve(keys_.size());
    for (const Key& key : keys_) columns.push_back({*rows.find(key.column), key.descending});
    return sparql::sorted_rows(columns, rows.rows, std::min<uint64_t>(limit_, rows.rows));
  }

  OperatorPtr input_;
  uint64_t limit_;
  std::vector<Key> keys_;
};

}  // namespace

OperatorPtr make_sort(Execution& execution, OperatorPtr input, const std::vector<sparql::OrderKey>& keys,
                      std::optional<uint64_t> limit) {
  return std::make_shared<Sort>(execution, std::move(input), keys, limit);
}

}  // namespace weft::execops
