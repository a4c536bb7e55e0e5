#pragma once

#include <memory>

#include "federation/file/quad_table.h"
#include "federation/source_config.h"
#include "rdf/read/reader.h"

namespace weft::federation {

/// An immutable RDF dataset in memory. Safe from many threads.
struct QuadStore {
  Dictionary dictionary;
  QuadTable default_graph;  // Each graph position is kNoTerm.
  QuadTable named_graphs;
};

/// Collects quads, and places them in graphs as a source's `graph` and `union_default_graph` say.
class QuadStoreBuilder {
 public:
  explicit QuadStoreBuilder(const SourceConfig& config);

  void add(std::span<const rdf::Quad> quads);
  std::shared_ptr<const QuadStore> build() &&;

 private:
  Dictionary dictionary_;
  TermId graph_of_triples_;
  bool union_default_graph_;
  std::vector<IdQuad> default_graph_, named_graphs_;
};

}  // namespace weft::federation
