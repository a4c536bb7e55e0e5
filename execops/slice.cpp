#include <algorithm>

#include "execops/operators.h"
#include "rdf/row_set.h"

namespace weft::execops {
namespace {

class Slice final : public Operator {
 public:
  Slice(Execution& execution, OperatorPtr input, uint64_t offset, std::optional<uint64_t> limit,
        std::vector<Variable> partition)
      : Operator(execution),
        input_(std::move(input)),
        begin_(offset),
        end_(offset + std::min(limit.value_or(UINT64_MAX), UINT64_MAX - offset)),
        partition_(std::move(partition)) {}

 private:
  Task<> produce(Run run, Sink& sink) override {
    return partition_.empty() ? cut_stream(run, sink) : cut_partitions(run, sink);
  }

  Task<> cut_stream(Run run, Sink& sink) {
    if (begin_ == end_) co_return;
    async::StopScope input(run.context);
    std::atomic<uint64_t> seen = 0;
    std::once_flag failed;
    std::exception_ptr sink_error;
    FunctionSink cut([&](Batch batch) -> Task<> {
      const uint64_t first = seen.fetch_add(batch.rows);
      const uint64_t from = std::clamp(first, begin_, end_);
      const uint64_t to = std::clamp<uint64_t>(first + batch.rows, begin_, end_);
      if (to == end_) input.stop();
      if (from == to) co_return;
      if (to - from < batch.rows) batch = batch.slice(from - first, to - from);
      try {
        co_await sink.push(std::move(batch));
      } catch (...) {
        std::call_once(failed, [&] { sink_error = std::current_exception(); });
        throw;
      }
    });
    try {
      co_await input_->run(run.in(input.context()), cut);
    } catch (const Error&) {
      // Once it has given every wanted row, it does not matter how the input ended.
      if (sink_error) std::rethrow_exception(sink_error);
      if (seen < end_) throw;
    }
  }

  Task<> cut_partitions(Run run, Sink& sink) {
    std::mutex mutex;
    rdf::RowSet partitions(partition_);
    std::vector<uint64_t> seen;
    FunctionSink cut([&](Batch batch) {
      std::unique_lock lock(mutex);
      const std::vector<uint32_t> partition_of = partitions.insert(batch);
      seen.resize(partitions.size());
      batch.keep_rows(rdf::rows_where(batch.rows, [&](uint32_t row) {
        const uint64_t place = seen[partition_of[row]]++;
        return place >= begin_ && place < end_;
      }));
      lock.unlock();
      return sink.push(std::move(batch));
    });
    co_await input_->run(run, cut);
  }

  OperatorPtr input_;
  uint64_t begin_, end_;
  std::vector<Variable> partition_;
};

}  // namespace

OperatorPtr make_slice(Execution& execution, OperatorPtr input, uint64_t offset, std::optional<uint64_t> limit,
                       std::vector<Variable> partition) {
  return std::make_shared<Slice>(execution, std::move(input), offset, limit, std::move(partition));
}

}  // namespace weft::execops
