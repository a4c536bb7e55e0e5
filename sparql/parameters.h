#pragma once

#include <map>

#include "sparql/algebra.h"

namespace weft::sparql {

using Parameters = std::map<Variable, rdf::OwnedTerm>;

/// The query with each value in the place of its variable, at any depth. Where the variable is selected, described or
/// grouped by, it is bound to the value. Throws InputError for a variable that the query lacks or assigns, and for a
/// literal where only an IRI can stand.
Query with_parameters(Query query, const Parameters& parameters);

}  // namespace weft::sparql
