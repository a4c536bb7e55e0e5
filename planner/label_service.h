#pragma once

#include "sparql/algebra.h"

namespace weft::planner {

/// Wikidata's label service binds ?xLabel, ?xAltLabel and ?xDescription where a query selects them, although no pattern
/// has them. This spells out, in each such SERVICE, the ones that the query uses, so that they are asked for.
sparql::PatternPtr with_label_variables(const sparql::PatternPtr& query);

}  // namespace weft::planner
