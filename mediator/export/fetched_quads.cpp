#include "mediator/export/fetched_quads.h"

#include "execops/blank_node_watch.h"
#include "federation/positions.h"
#include "federation/sinks.h"

namespace weft::mediator {
namespace {

using federation::kQuadColumns;
using federation::Source;

/// One pattern for all graphs where the source takes it, so that their blank nodes come in one reply.
std::vector<sparql::PatternPtr> requests_for(const Source& source, bool named_graphs) {
  std::vector<sparql::PatternPtr> patterns;
  for (const sparql::TriplePattern& triple : patterns_for_everything()) {
    if (named_graphs || !triple.graph) patterns.push_back(sparql::make_pattern(sparql::Bgp{{triple}}));
  }
  if (patterns.size() == 1 || source.traits().keeps_blank_labels) return patterns;
  const sparql::PatternPtr both = sparql::make_pattern(sparql::Union{patterns});
  return source.evaluates(both) ? std::vector{both} : patterns;
}

void add_rows(const rdf::Batch& batch, federation::Standing standing, federation::QuadSink& sink) {
  const rdf::Columns columns(batch, kQuadColumns);
  std::array<std::string, 4> texts;
  for (size_t row = 0; row < batch.rows; ++row) {
    for (size_t i = 0; i < texts.size(); ++i) {
      texts[i].clear();
      rdf::append_ntriples(texts[i], columns.at(row, i));
    }
    sink.add({texts[0], texts[1], texts[2], texts[3]}, standing);
  }
}

}  // namespace

std::vector<sparql::TriplePattern> patterns_for_everything() {
  const auto slot = [](size_t position) { return sparql::Slot(kQuadColumns[position]); };
  return {{slot(0), slot(1), slot(2)}, {slot(0), slot(1), slot(2), slot(3)}};
}

void fetch_quads(Source& source, const federation::ExportRequest& request, federation::Standing standing,
                 const federation::Caller& caller, federation::QuadSink& sink) {
  std::mutex mutex;
  execops::BlankNodeWatch blank_nodes;
  for (const sparql::PatternPtr& pattern : requests_for(source, request.named_graphs)) {
    const auto take = [&](const rdf::Batch& batch) {
      const std::scoped_lock lock(mutex);
      caller.context.throw_if_stopped();
      if (!source.traits().keeps_blank_labels && rdf::has_blank_node(batch)) {
        if (request.shards > 1) {
          throw source.failure(
              "has blank nodes, whose labels change from one reply to the next; export it without --shard");
        }
        try {
          blank_nodes.check_reply(source, batch);
        } catch (const execops::BlankNodesSpread&) {
          throw source.failure(
              "has blank nodes, and cannot send its default graph and its named graphs in one reply; export the "
              "default graph as nt or ttl");
        }
      }
      add_rows(batch, standing, sink);
    };
    // Writing may wait for a disk or a pipe.
    federation::FunctionSink inlet([&](rdf::Batch batch) -> async::Task<> {
      const async::Job job = [&] { take(batch); };
      co_await async::blocking(caller.context, job);
    });
    const federation::Request all{pattern, pattern->possible.list()};
    async::wait(*caller.context.runtime, source.fetch(all, inlet, caller));
  }
}

}  // namespace weft::mediator
