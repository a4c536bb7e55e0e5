#pragma once

#include "federation/endpoint/endpoint.h"
#include "federation/endpoint/request_form.h"

namespace weft::federation {

/// For an engine whose DISTINCT, COUNT and ORDER BY go wrong on literals, a large request may still have parts for
/// which they are right.
bool may_be_narrowed(const Request& request, const Profile& profile);
/// Finds those, which may take a request of its own. Together they give the rows that are wanted.
async::Task<std::vector<RequestForm::Narrowing>> narrowings_of(Endpoint& endpoint, const Request& request,
                                                               Caller caller);

}  // namespace weft::federation
