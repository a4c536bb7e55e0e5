#pragma once

#include "federation/endpoint/profile.h"
#include "sparql/algebra.h"

namespace weft::federation {

/// Whether an engine gives exactly SPARQL's solutions for the pattern; for a Bgp, once RequestForm has checked them.
bool engine_evaluates(const Profile& profile, const sparql::PatternPtr& pattern);

/// The Bgp of a pattern that is one, followed by any number of `OPTIONAL { ?subject <predicate> ?new }`; or else null.
const sparql::Bgp* before_optional_values(const sparql::Pattern& pattern);

/// A condition that the engine can test without failing and that passes every row that `filter` does, or null.
sparql::ExprPtr filter_for_engine(const Profile& profile, const sparql::ExprPtr& filter, bool may_test_resource);

/// Whether the term can be written in a request, and then finds itself.
bool can_send(const Profile& profile, rdf::Term term);

/// The variables that stand as a subject, a predicate or a graph, and so hold no literal.
sparql::VariableSet resource_variables(const sparql::Bgp& bgp);

}  // namespace weft::federation
