#pragma once

#include "federation/access/grant.h"

namespace weft::federation {

/// What patterns over the granted graphs of one source come to, as patterns over all of that source.
class GraphLimit {
 public:
  /// What the source's default graph is made of, under the grant.
  struct DefaultGraph {
    bool own_triples = false;
    bool named_graphs = false;
  };

  GraphLimit(const Grant& grant, DefaultGraph default_graph) : grant_(grant), default_graph_(default_graph) {}

  /// Up to two patterns, whose matches together are those of `triple`. Where one has a variable as its graph, only the
  /// matches in granted graphs count.
  std::vector<sparql::TriplePattern> readings(const sparql::TriplePattern& triple) const;
  /// Whether the readings may give one triple several times, from several graphs.
  bool may_repeat(const sparql::TriplePattern& triple) const;
  /// A pattern with exactly the permitted solutions. Null if there is none to write, as for a part that cannot match.
  sparql::PatternPtr rewrite(const sparql::PatternPtr& pattern) const;

 private:
  sparql::PatternPtr rewrite_triples(const std::vector<sparql::TriplePattern>& triples) const;
  sparql::PatternPtr in_granted_graphs(std::vector<sparql::TriplePattern> readings) const;

  const Grant& grant_;
  DefaultGraph default_graph_;
};

sparql::VariableSet graph_variables(const std::vector<sparql::TriplePattern>& triples);

}  // namespace weft::federation
