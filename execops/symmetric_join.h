#pragma once

#include "execops/join_table.h"

namespace weft::execops {

/// An inner join that hashes both sides, so that a pair goes out as soon as both of its rows have come. After its first
/// rows the left side waits for the right one to end, and from then on this is a plain hash join.
Task<> join_symmetrically(Operator& left, Operator& right, const JoinProgram& program, Workspace& workspace, Run run,
                          Sink& sink);

}  // namespace weft::execops
