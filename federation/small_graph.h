#pragma once

#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

#include "rdf/arena.h"
#include "rdf/read/reader.h"

namespace weft::federation {

/// The triples of RDF files that say how to read sources, whatever graphs they are in.
class SmallGraph {
 public:
  /// Throws InputError, with file and line.
  explicit SmallGraph(const std::vector<std::filesystem::path>& files);

  /// In the order of the files. Their terms last as long as this object.
  const std::vector<rdf::Quad>& triples() const { return triples_; }
  std::vector<rdf::Quad> about(rdf::Term subject) const;
  /// The first; unbound if there is none.
  rdf::Term object(rdf::Term subject, std::string_view predicate) const;

 private:
  rdf::Arena text_;
  std::vector<rdf::Quad> triples_;
  std::unordered_map<rdf::Term, std::vector<size_t>, rdf::TermHash> by_subject_;
};

}  // namespace weft::federation
