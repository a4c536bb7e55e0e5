#pragma once

#include <span>
#include <vector>

#include "planner/demand.h"
#include "planner/knowledge.h"

namespace weft::planner {

/// A triple pattern of a join, and the members at which it may match.
struct Placement {
  const sparql::TriplePattern* triple;
  std::vector<Member> members;
};

/// Uses summaries and ranges to drop each one whose matches of a pattern could not join with the other patterns.
/// Returns the local variables: those on which only matches from one and the same member can join. Patterns that share
/// one can be joined at each member, and two members never give the same solution for them.
sparql::VariableSet narrow_by_values(std::span<Placement> placements, const Knowledge& knowledge);

}  // namespace weft::planner
