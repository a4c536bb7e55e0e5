#pragma once

#include "federation/quad_reader.h"

namespace weft::mediator {

/// Adds all that a source holds, through `fetch`. The source has been probed. It blocks, so call it from no worker.
void fetch_quads(federation::Source& source, const federation::ExportRequest& request, federation::Standing standing,
                 const federation::Caller& caller, federation::QuadSink& sink);

/// Any triple of the default graph, and any of a named graph.
std::vector<sparql::TriplePattern> patterns_for_everything();

}  // namespace weft::mediator
