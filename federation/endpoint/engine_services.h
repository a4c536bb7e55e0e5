#pragma once

#include "sparql/algebra.h"

/// A SERVICE that is a feature of one engine, such as Wikidata's labels, and not an endpoint.
namespace weft::federation {

bool is_engine_service(const sparql::Pattern& pattern);

/// Whether an engine answers it from an index over all its graphs, as for a search of text, and not from triples.
bool has_engine_predicate(const sparql::TriplePattern& triple);

/// Whether only the engine that it was written for can evaluate the pattern: it has such a service, a function that
/// weft does not know, or such a predicate.
bool needs_its_engine(const sparql::PatternPtr& pattern);

/// The label service binds ?xLabel, ?xAltLabel and ?xDescription where a query selects them, although no pattern has
/// them. This declares in it the ones that the query uses, so that they are planned for, and selected.
sparql::PatternPtr with_label_variables(const sparql::PatternPtr& query);
/// The service as it was written again.
sparql::PatternPtr without_label_variables(const sparql::PatternPtr& pattern);

}  // namespace weft::federation
