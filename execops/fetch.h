#pragma once

#include <span>

#include "execops/operator.h"

namespace weft::execops {

struct Invocation {
  Operator* target = nullptr;
  std::shared_ptr<const Batch> keys;
  Sink* sink = nullptr;
};

/// Runs the operators at once. Those that are plain requests reach each source together, to share its round trip.
Task<> run_together(Execution& execution, std::span<const Invocation> invocations, Run run);

}  // namespace weft::execops
