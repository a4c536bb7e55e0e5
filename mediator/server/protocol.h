#pragma once

#include "mediator/server/http.h"
#include "weft/mediator.h"

/// The query operation of the SPARQL 1.1 Protocol, and the service description.
namespace weft::server {

struct Operation {
  std::string query;
  QueryOptions options;
};

/// Nothing for a GET that has no query. Throws Refusal for an update, and for all else that the protocol does not
/// allow.
std::optional<Operation> operation_of(const Request& request);
/// A query that reads no data, and gives the service description.
Operation service_description(const Request& request);

}  // namespace weft::server
