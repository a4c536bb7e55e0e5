#pragma once

#include <memory>
#include <vector>

#include "federation/source.h"

namespace weft::federation {

/// A copy of quads in the columns "s", "p", "o" and optionally "g", which is unbound for the default graph.
std::unique_ptr<Source> make_memory_source(SourceConfig config, const std::vector<rdf::Batch>& quads);

}  // namespace weft::federation
