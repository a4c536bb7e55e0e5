#pragma once

#include "federation/endpoint/endpoint.h"
#include "federation/summary/iri_range.h"

namespace weft::federation {

/// Counts the matches of many patterns in one request, up to the caller's limit, and finds the ranges. The first probe
/// of an endpoint, even an empty one, also finds out which engine it is.
async::Task<Findings> probe_endpoint(Endpoint& endpoint, Probe probe, Caller caller);

}  // namespace weft::federation
