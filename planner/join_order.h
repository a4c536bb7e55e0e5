#pragma once

#include <span>
#include <vector>

#include "planner/size.h"

namespace weft::planner {

struct JoinInput {
  Size size;
  sparql::VariableSet possible;
  /// The variables that name a SERVICE in it, which an earlier input must bind if any can.
  sparql::VariableSet addresses;
  /// It carries the outer solutions of an EXISTS.
  bool goes_first = false;
};

/// The inputs to join, in order. An entry of several is joined by itself first, at the same time as the rest and
/// without keys from it.
using JoinOrder = std::vector<std::vector<size_t>>;

/// The order that is expected to cost least. `keys` describes those that the join will be run with, or is null.
JoinOrder cheapest_order(std::span<const JoinInput> inputs, const Size* keys);
/// The order of the query's text, but for what must come earlier.
JoinOrder written_order(std::span<const JoinInput> inputs);

}  // namespace weft::planner
