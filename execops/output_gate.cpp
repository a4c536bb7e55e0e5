#include "execops/output_gate.h"

namespace weft::execops {

OutputGate::OutputGate(Execution& execution, std::vector<Variable> variables, Sink& sink)
    : execution_(execution), sink_(sink), delivered_(std::move(variables)), workspace_(execution.memory()) {}

void OutputGate::begin_plan(Risk risk, async::Context context) {
  risk_ = risk;
  context_ = std::move(context);
  confirmed_ = false;
  held_.clear();
  execution_.blank_nodes().reset();
}

bool OutputGate::restart() { return !has_unrecorded_rows_ && delivered_.restart(); }

void OutputGate::confirm() {
  const std::scoped_lock lock(mutex_);
  confirmed_ = true;
  changed_.notify_all();
}

Task<> OutputGate::push(Batch batch) {
  std::unique_lock lock(mutex_);
  while (!confirmed_) co_await changed_.wait(lock, context_);
  if (risk_ == Risk::BlankNodesUnrepeatable || (risk_ == Risk::BlankNodes && execution_.blank_nodes().has_seen_any())) {
    held_.add(std::move(batch));
    co_return;
  }
  if (risk_ == Risk::None && delivered_.size() == 0) {
    has_unrecorded_rows_ = true;
  } else {
    delivered_.admit(batch);
  }
  lock.unlock();
  if (batch.rows > 0) co_await sink_.push(std::move(batch));
}

Task<> OutputGate::finish() {
  risk_ = Risk::None;
  co_await held_.release(*this, context_);
}

}  // namespace weft::execops
