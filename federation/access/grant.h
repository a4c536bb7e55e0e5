#pragma once

#include <set>
#include <string>
#include <vector>

#include "sparql/algebra.h"

namespace weft::federation {

/// The graphs that a query may read.
class Grant {
 public:
  /// Each is an IRI, the start of IRIs followed by `*`, or "default". Throws InputError.
  explicit Grant(const std::vector<std::string>& graphs);

  bool has_default_graph() const { return has_default_graph_; }
  bool has_named_graphs() const { return !names_.empty() || !prefixes_.empty(); }
  bool allows(rdf::Term graph) const;
  /// All the named graphs that it allows; none if it has a wildcard.
  std::vector<rdf::OwnedTerm> listed_graphs() const;
  /// Its named graphs as grants that share none: one for all the IRIs that it lists, and one for each wildcard.
  std::vector<Grant> pieces() const;

  /// How a test for a wildcard is written.
  enum class Spelling { Standard, WithoutStr };
  /// Whether `graph` names a graph that it allows. Only if it has named graphs.
  sparql::ExprPtr condition(const sparql::Variable& graph, Spelling spelling = Spelling::Standard) const;

 private:
  bool has_default_graph_ = false;
  std::set<std::string, std::less<>> names_;
  std::vector<std::string> prefixes_;
};

}  // namespace weft::federation
