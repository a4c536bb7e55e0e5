#pragma once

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

/// DESCRIBE gives the triples whose subject is a described resource, or a blank node that such a triple leads to.
QueryPattern query_pattern(const sparql::Query& query, FreshVariables& fresh);

}  // namespace weft::planner
