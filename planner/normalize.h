#pragma once

#include <atomic>
#include <optional>

#include "sparql/algebra.h"

namespace weft::planner {

/// Hidden variables that no other part of one query uses. Safe from many threads.
class FreshVariables {
 public:
  sparql::Variable next() { return "#p" + std::to_string(++count_); }

 private:
  std::atomic<size_t> count_ = 0;
};

/// Which graphs a triple pattern without a graph of its own matches.
struct ActiveGraph {
  /// Null without FROM and FROM NAMED, and inside a SERVICE.
  const sparql::Dataset* dataset = nullptr;
  /// Empty for the default graph.
  std::optional<sparql::Slot> name;

  const sparql::Variable* variable() const { return name ? name->variable() : nullptr; }
};

/// Rewrites a pattern into what sources understand, leaving the body of a SERVICE as it is:
/// - GRAPH, FROM and FROM NAMED move into the triple patterns.
/// - Paths become triple patterns, joins and unions, but for `*`, `+` and `?`.
/// A Graph node stays around such a path, and, with a variable, around anything that must be evaluated for each graph
/// apart. That variable is then one that the pattern inside does not otherwise mention.
sparql::PatternPtr normalize(const sparql::PatternPtr& pattern, const ActiveGraph& graph, FreshVariables& fresh);

/// A path of one step, along any predicate, to a blank node. No query can spell it; DESCRIBE uses it.
sparql::Path step_to_blank_node();

/// Each name of a named graph, once, as `variable`.
sparql::PatternPtr graph_names(const sparql::Variable& variable, const sparql::Dataset* dataset, FreshVariables& fresh);
sparql::PatternPtr values_of(const sparql::Variable& variable, const std::vector<rdf::OwnedTerm>& terms);

}  // namespace weft::planner
