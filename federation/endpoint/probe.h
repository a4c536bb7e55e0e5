#pragma once

#include <span>

#include "federation/endpoint/endpoint.h"

namespace weft::federation {

/// Counts the matches of many patterns in one request, up to the caller's limit. The first probe of an endpoint, even
/// one of no patterns, also finds out which engine it is.
async::Task<std::vector<Estimate>> probe_endpoint(Endpoint& endpoint, std::span<const sparql::TriplePattern> patterns,
                                                  Caller caller);

}  // namespace weft::federation
