#include "federation/small_graph.h"

namespace weft::federation {

SmallGraph::SmallGraph(const std::vector<std::filesystem::path>& files) {
  for (size_t i = 0; i < files.size(); ++i) {
    const rdf::ReadOptions options{.blank_scope = "o" + std::to_string(i)};
    rdf::read_file(files[i], rdf::syntax_of(files[i]), options, [&](std::span<const rdf::Quad> quads) {
      for (const rdf::Quad& quad : quads) {
        triples_.push_back(
            {text_.copy(quad.subject), text_.copy(quad.predicate), text_.copy(quad.object), {}, quad.line});
        by_subject_[triples_.back().subject].push_back(triples_.size() - 1);
      }
    });
  }
}

std::vector<rdf::Quad> SmallGraph::about(rdf::Term subject) const {
  std::vector<rdf::Quad> found;
  if (const auto places = by_subject_.find(subject); places != by_subject_.end()) {
    for (const size_t place : places->second) found.push_back(triples_[place]);
  }
  return found;
}

rdf::Term SmallGraph::object(rdf::Term subject, std::string_view predicate) const {
  for (const rdf::Quad& triple : about(subject)) {
    if (triple.predicate.text() == predicate) return triple.object;
  }
  return {};
}

}  // namespace weft::federation
