#include "execops/operator.h"

namespace weft::execops {

PartTaker through(std::function<FunctionSink(Sink&)> make, PartTaker take) {
  return [make = std::move(make), take = std::move(take)](const Part& part, async::Context context) -> Task<> {
    const Part changed = [&](Sink& sink, async::Context lane) -> Task<> {
      FunctionSink between = make(sink);
      co_await part(between, lane);
    };
    co_await take(changed, context);
  };
}

PartTaker all_into(Sink& sink) {
  return [&sink](const Part& part, async::Context context) { return part(sink, std::move(context)); };
}

Task<> Operator::run(Run run, Sink& sink) {
  run.context.throw_if_stopped();
  Outlet outlet(*this, run.context, &sink);
  co_await produce(run, outlet);
}

Task<> Operator::run_in_parts(Run run, PartTaker take) {
  run.context.throw_if_stopped();
  Outlet outlet(*this, run.context, nullptr);
  const auto counting = [&outlet](Sink& sink) {
    return FunctionSink([&outlet, &sink](Batch batch) { return outlet.pass(std::move(batch), sink); });
  };
  const PartTaker counted = through(counting, take);
  co_await produce_parts(run, counted);
}

Task<> Operator::produce_parts(Run run, PartTaker take) {
  const Part whole = [&](Sink& sink, async::Context lane) { return produce(run.in(std::move(lane)), sink); };
  co_await take(whole, run.context);
}

Operator::Outlet::Outlet(Operator& owner, const async::Context& context, Sink* sink)
    : owner_(owner), context_(context), sink_(sink) {
  ++owner_.counters_.runs;
}

Operator::Outlet::~Outlet() { owner_.counters_.nanoseconds += (async::Clock::now() - start_).count(); }

Task<> Operator::Outlet::pass(Batch batch, Sink& sink) {
  const size_t rows = batch.rows;
  const size_t size = owner_.settings().batch_rows;
  context_.throw_if_stopped();
  for (size_t first = 0; first < rows; first += size) {
    Batch part = rows <= size ? std::exchange(batch, {}) : batch.slice(first, size);
    owner_.counters_.rows += part.rows;
    ++owner_.counters_.batches;
    co_await sink.push(std::move(part));
  }
}

}  // namespace weft::execops
