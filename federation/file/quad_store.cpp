#include "federation/file/quad_store.h"

namespace weft::federation {

QuadStoreBuilder::QuadStoreBuilder(const SourceConfig& config)
    : graph_of_triples_(config.graph.empty() ? kNoTerm : dictionary_.insert(rdf::Term::iri(config.graph))),
      union_default_graph_(config.union_default_graph) {}

void QuadStoreBuilder::add(std::span<const rdf::Quad> quads) {
  constexpr size_t kPrefetchDistance = 8;
  for (size_t i = 0; i < quads.size(); ++i) {
    if (i + kPrefetchDistance < quads.size()) {
      dictionary_.prefetch(quads[i + kPrefetchDistance].subject);
      dictionary_.prefetch(quads[i + kPrefetchDistance].object);
    }
    const rdf::Quad& quad = quads[i];
    IdQuad ids = {dictionary_.insert(quad.subject), dictionary_.insert(quad.predicate),
                  dictionary_.insert(quad.object)};
    const TermId graph = quad.graph.is_bound() ? dictionary_.insert(quad.graph) : graph_of_triples_;
    if (graph == kNoTerm || union_default_graph_) default_graph_.push_back(ids);
    ids[kGraph] = graph;
    if (graph != kNoTerm) named_graphs_.push_back(ids);
  }
}

std::shared_ptr<const QuadStore> QuadStoreBuilder::build() && {
  const size_t id_count = dictionary_.size();
  // NOLINTNEXTLINE(modernize-make-shared): the tables cannot be moved, so they are made in place.
  return std::shared_ptr<const QuadStore>(new QuadStore{
      std::move(dictionary_), {std::move(default_graph_), id_count}, {std::move(named_graphs_), id_count}});
}

}  // namespace weft::federation
