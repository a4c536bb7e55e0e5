#pragma once

#include "sparql/algebra.h"

namespace weft::planner {

/// EXISTS puts the outer solution's values in place of the variables of its pattern. Often that comes to the same as
/// joining the pattern with the outer solution. This is true where it may not, and errs towards true.
bool depends_on_outer(const sparql::PatternPtr& pattern, const sparql::VariableSet& outer);

/// Whether a path of no steps can match.
bool may_have_no_steps(const sparql::Path& path);

/// Whether the pattern has a SERVICE that is not the feature of some engine.
bool has_endpoint_service(const sparql::PatternPtr& pattern);

/// The variables that name a SERVICE anywhere in the pattern.
sparql::VariableSet service_variables(const sparql::PatternPtr& pattern);

}  // namespace weft::planner
