#include "execops/parts.h"

#include "execops/spill.h"
#include "sparql/ordering.h"

namespace weft::execops {
namespace {

using federation::Partitioning;

/// The last row at which a sorted batch's variables change; 0 if they never do.
size_t last_change(const Batch& batch, const std::vector<Variable>& variables) {
  const rdf::Columns columns(batch, variables);
  for (size_t row = batch.rows; row-- > 1;) {
    for (size_t i = 0; i < columns.size(); ++i) {
      if (std::is_neq(sparql::compare_in_order(columns.at(row - 1, i), columns.at(row, i)))) return row;
    }
  }
  return 0;
}

Task<> for_each_run(Operator& input, const Partitioning& scheme, Run run, Workspace& workspace, PartTaker take) {
  HeldRows held(workspace);
  const Part release = [&](Sink& sink, async::Context lane) { return held.release(sink, std::move(lane)); };
  FunctionSink cut([&](Batch batch) -> Task<> {
    if (const size_t change = last_change(batch, scheme.shared); change > 0) {
      held.add(batch.slice(0, change));
      co_await take(release, run.context);
      batch = batch.slice(change, batch.rows);
    }
    held.add(std::move(batch));
  });
  co_await input.run(run, cut);
  co_await take(release, run.context);
}

}  // namespace

Task<> for_each_part(Operator& input, const Partitioning& scheme, Run run, Workspace& workspace, PartTaker take) {
  const Part whole = [&](Sink& sink, async::Context lane) { return input.run(run.in(std::move(lane)), sink); };
  FunctionSink each_batch([&](Batch batch) -> Task<> {
    const Part alone = [&](Sink& sink, const async::Context&) { return sink.push(std::move(batch)); };
    co_await take(alone, run.context);
  });
  switch (scheme.input) {
    case Partitioning::Input::Whole: co_await take(whole, run.context); break;
    case Partitioning::Input::Parts: co_await input.run_in_parts(run, take); break;
    case Partitioning::Input::Runs: co_await for_each_run(input, scheme, run, workspace, take); break;
    case Partitioning::Input::Unique: co_await input.run(run, each_batch); break;
  }
}

}  // namespace weft::execops
