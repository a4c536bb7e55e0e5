#pragma once

#include <mutex>

#include "async/signal.h"
#include "execops/operator.h"
#include "execops/spill.h"
#include "rdf/delivered_rows.h"

namespace weft::execops {

/// Stands between a plan and the reader, and lets through only rows that a second plan would not take back.
class OutputGate final : public Sink {
 public:
  /// What the plan may still find out once it is confirmed.
  enum class Risk {
    None,
    /// Blank nodes in several replies. Rows that went out before the first one are part of the answer all the same, and
    /// a second plan's copies of them are dropped.
    BlankNodes,
    /// The same, but a second plan may choose other rows, so none goes out before the end.
    BlankNodesUnrepeatable,
  };

  OutputGate(Execution& execution, std::vector<Variable> variables, Sink& sink);

  /// Shuts the gate for a new plan.
  void begin_plan(Risk risk, async::Context context);
  /// After a plan has failed. False if rows have gone out that it could not keep from going out again.
  [[nodiscard]] bool restart();
  /// The sources have confirmed what the plan assumed of them. Until then a push waits.
  void confirm();
  Task<> push(Batch batch) override;
  /// Releases what was held back.
  Task<> finish();

 private:
  Execution& execution_;
  Sink& sink_;
  async::Context context_;
  std::mutex mutex_;
  async::Signal changed_;
  Risk risk_ = Risk::None;
  bool confirmed_ = false;
  bool has_unrecorded_rows_ = false;
  rdf::DeliveredRows delivered_;
  Workspace workspace_;
  HeldRows held_{workspace_};
};

}  // namespace weft::execops
