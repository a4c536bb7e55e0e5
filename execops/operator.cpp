#include "execops/operator.h"

namespace weft::execops {

Task<> Operator::run(Run run, Sink& sink) {
  run.context.throw_if_stopped();
  Outlet outlet(*this, run.context, sink);
  co_await produce(run, outlet);
}

Task<> Operator::push_in_parallel(const Batch& rows, const Run& run, Sink& sink) const {
  const size_t size = settings().batch_rows;
  co_await async::for_each(
      run.context, (rows.rows + size - 1) / size, run.threads(),
      [&](size_t part, const async::Context&) { return sink.push(rows.slice(part * size, size)); });
}

Operator::Outlet::Outlet(Operator& owner, const async::Context& context, Sink& sink)
    : owner_(owner), context_(context), sink_(sink) {
  ++owner_.counters_.runs;
}

Operator::Outlet::~Outlet() { owner_.counters_.nanoseconds += (async::Clock::now() - start_).count(); }

Task<> Operator::Outlet::push(Batch batch) {
  const size_t rows = batch.rows;
  const size_t size = owner_.settings().batch_rows;
  context_.throw_if_stopped();
  for (size_t first = 0; first < rows; first += size) {
    Batch part = rows <= size ? std::exchange(batch, {}) : batch.slice(first, size);
    owner_.counters_.rows += part.rows;
    ++owner_.counters_.batches;
    co_await sink_.push(std::move(part));
  }
}

}  // namespace weft::execops
