#pragma once

#include "execops/operator.h"
#include "federation/partitioning.h"

namespace weft::execops {

/// Runs `input`, and hands its rows to `take` in the parts that `scheme.input` names. Runs are taken one after
/// another; other parts perhaps at once.
Task<> for_each_part(Operator& input, const federation::Partitioning& scheme, Run run, Workspace& workspace,
                     PartTaker take);

/// The level of partitioning that is still to be done within such a part.
inline unsigned level_within(const federation::Partitioning& scheme) {
  return scheme.input == federation::Partitioning::Input::Whole ? 0 : 1;
}

}  // namespace weft::execops
