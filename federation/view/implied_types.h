#pragma once

#include "sparql/algebra.h"

namespace weft::federation::view {

class RdfsSchema;

/// Over data that is closed under the schema, it has the same solutions. Each Bgp outside a SERVICE loses the patterns
/// that ask for a class which the domain or range of another gives anyway.
sparql::PatternPtr without_implied_types(const sparql::PatternPtr& pattern, const RdfsSchema& schema);

/// The solutions in which `node`, if it is a variable, is no literal. A range gives no type to one.
sparql::PatternPtr without_literals(sparql::PatternPtr pattern, const sparql::Slot& node);

}  // namespace weft::federation::view
