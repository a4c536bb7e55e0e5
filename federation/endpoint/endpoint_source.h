#pragma once

#include <memory>

#include "federation/endpoint/endpoint.h"

namespace weft::federation {

/// A SPARQL endpoint. Throws InputError for a bad url, header or engine. The network must outlive the source.
std::unique_ptr<Source> make_endpoint_source(SourceConfig config, const Settings& settings, Network& network,
                                             RedirectPolicy may_follow);

}  // namespace weft::federation
