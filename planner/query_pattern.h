#pragma once

#include "federation/source.h"
#include "planner/normalize.h"

namespace weft::planner {

/// The pattern to evaluate for a query of any form, and what is made of its solutions.
struct QueryPattern {
  sparql::PatternPtr pattern;
  /// The variables that are read from its solutions.
  std::vector<sparql::Variable> variables;
  /// For CONSTRUCT and DESCRIBE.
  std::vector<sparql::TriplePattern> triples;
};

/// A query that was written for one engine, with its functions or services, goes whole to the only member if that is an
/// endpoint. DESCRIBE gives the triples whose subject is a described resource, or a blank node that such a triple leads
/// to.
QueryPattern query_pattern(sparql::Query query, const std::vector<federation::Source*>& members, FreshVariables& fresh);

}  // namespace weft::planner
