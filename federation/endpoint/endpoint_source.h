#pragma once

#include <memory>

#include "federation/endpoint/endpoint.h"

namespace weft::federation {

/// A SPARQL endpoint. Throws InputError for a bad url, header or engine. The network must outlive the source.
std::unique_ptr<Source> make_endpoint_source(SourceConfig config, const Settings& settings, Network& network,
                                             RedirectPolicy may_follow);

/// Null if the source is not an endpoint or a view of one, or has not yet shown which engine it is.
const Profile* profile_of(const Source& source);
/// Tells an endpoint that does not know yet which engine it is. Does nothing to any other source.
void recall_engine(Source& source, std::string_view engine);

}  // namespace weft::federation
