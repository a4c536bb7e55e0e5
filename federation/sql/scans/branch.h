#pragma once

#include <map>

#include "federation/sql/mapping/term_template.h"
#include "rdf/batch.h"

namespace weft::federation::sql {

/// The solutions that a Bgp has through one choice of a rule for each triple pattern: one for each row of the tables'
/// product that meets all these demands. Several rows may give the same solution.
struct Branch {
  struct Fixed {
    SymbolicTerm term;
    rdf::OwnedTerm value;
  };

  std::vector<const Table*> tables;  // By alias.
  std::vector<ColumnPair> joins;     // Equal under SQL's `=`.
  std::vector<std::pair<SymbolicTerm, SymbolicTerm>> equal_terms;
  std::vector<Fixed> fixed_terms;
  std::vector<SymbolicTerm> named_graphs;  // Other than kDefaultGraph.
  std::vector<SymbolicTerm> terms;         // All of them: none has a NULL.
  std::map<rdf::Variable, SymbolicTerm> bindings;
};

}  // namespace weft::federation::sql
