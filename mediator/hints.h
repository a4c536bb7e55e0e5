#pragma once

#include <string>
#include <vector>

#include "sparql/algebra.h"

namespace weft::mediator {

/// What is legal in a query, but most likely a slip. `unmatched` are the patterns that no source has a match for.
std::vector<std::string> hints_on(const sparql::Query& query, const std::vector<sparql::TriplePattern>& unmatched);

}  // namespace weft::mediator
