#pragma once

#include <cstdint>
#include <vector>

#include "rdf/batch.h"

namespace weft::federation {

/// The places in a quad.
enum Position : uint8_t { kSubject, kPredicate, kObject, kGraph };

/// The columns of a batch that holds quads, by position. The graph is unbound in the default graph.
inline const std::vector<rdf::Variable> kQuadColumns = {"s", "p", "o", "g"};

}  // namespace weft::federation
