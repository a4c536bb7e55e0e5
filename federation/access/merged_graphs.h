#pragma once

#include "federation/source.h"

namespace weft::federation {

/// Whether an endpoint's default graph holds the triples of its named graphs. It looks for a few of them there, and so
/// errs towards true where the default graph merely has copies.
async::Task<bool> default_graph_merges_named(Source& endpoint, Caller caller);

}  // namespace weft::federation
