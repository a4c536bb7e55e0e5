#pragma once

#include <filesystem>
#include <unordered_map>

#include "federation/sql/mapping/mapping.h"
#include "rdf/read/reader.h"

namespace weft::federation::sql {

/// The triples of an R2RML document, by subject. A `property` is the local name of one in the R2RML namespace.
class MappingGraph {
 public:
  /// A term, and the line that names it.
  struct Node {
    rdf::Term term;
    size_t line = 0;
  };

  /// Throws InputError for bad RDF, and for a property that R2RML does not have.
  MappingGraph(const std::filesystem::path& file, const std::string& base);

  /// In the order of the document, as are the results of `all`.
  const std::vector<Node>& triples_maps() const { return triples_maps_; }
  std::vector<Node> all(Node subject, std::string_view property) const;
  /// "FILE:LINE".
  std::string locate(Node node) const;

  /// What follows the R2RML namespace in an IRI; empty for any other term.
  static std::string_view local_name(rdf::Term term);

 private:
  struct Edge {
    std::string_view property;
    Node object;
  };

  void add(const rdf::Quad& quad);

  std::string file_;
  rdf::Arena arena_;
  std::unordered_map<rdf::Term, std::vector<Edge>, rdf::TermHash> edges_;
  std::vector<Node> triples_maps_;
};

}  // namespace weft::federation::sql
