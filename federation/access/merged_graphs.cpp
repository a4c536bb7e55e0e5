#include "federation/access/merged_graphs.h"

#include <algorithm>

#include "federation/endpoint/endpoint_source.h"
#include "federation/sinks.h"
#include "rdf/row_set.h"

namespace weft::federation {

using namespace sparql;

namespace {

constexpr uint64_t kSampleRows = 32;

/// As much of the triples as can be asked for, which blank nodes cannot.
rdf::Batch keys_among(const rdf::Batch& sample) {
  for (const std::vector<Variable>& variables : {std::vector<Variable>{"s", "p", "o"}, {"p", "o"}, {"s", "p"}}) {
    rdf::Batch keys = distinct_rows(sample, variables);
    keys.keep_rows(rdf::rows_where(keys.rows, [&](uint32_t row) {
      return std::ranges::none_of(keys.columns, [&](const rdf::Column& column) { return column[row].is_blank(); });
    }));
    if (keys.rows > 0) return keys;
  }
  return distinct_rows(sample, {"p"});
}

PatternPtr any_triple_in(const std::optional<Slot>& graph) {
  return make_pattern(Bgp{{{Slot("s"), Slot("p"), Slot("o"), graph}}});
}

async::Task<rdf::Batch> matches_of(const rdf::Batch& keys, std::optional<Slot> graph, Source& endpoint, Caller caller) {
  const Request request{.pattern = any_triple_in(graph),
                        .variables = keys.variables,
                        .keys = std::make_shared<rdf::Batch>(keys),
                        .distinct = true};
  CollectingSink rows;
  co_await endpoint.fetch(request, rows, caller);
  co_return rows.take();
}

}  // namespace

async::Task<bool> default_graph_merges_named(Source& endpoint, Caller caller) {
  caller.replies = nullptr;
  co_await endpoint.probe({}, caller);
  const bool chooses_default_graph = endpoint.config().url.find("default-graph-uri=") != std::string::npos;
  if (profile_of(endpoint) == &virtuoso_profile() && !chooses_default_graph) co_return true;

  const std::optional graph = Slot("g");
  const Request named{.pattern = any_triple_in(graph), .variables = {"s", "p", "o"}, .limit = kSampleRows};
  CollectingSink rows;
  co_await endpoint.fetch(named, rows, caller);
  const rdf::Batch sample = rows.take();
  if (sample.rows == 0) co_return false;

  rdf::Batch keys = keys_among(sample);
  rdf::RowSet in_default_graph(keys.variables);
  in_default_graph.insert(co_await matches_of(keys, std::nullopt, endpoint, caller));
  const std::vector<uint32_t> numbers = in_default_graph.find(keys);
  keys.keep_rows(rdf::rows_where(keys.rows, [&](uint32_t row) { return numbers[row] == rdf::RowSet::kAbsent; }));
  if (keys.rows == 0) co_return true;

  // A triple that was deleted in between, or that the engine cannot find again, proves nothing.
  rdf::RowSet still_named(keys.variables);
  still_named.insert(co_await matches_of(keys, graph, endpoint, caller));
  const bool has_no_proof = still_named.select_present(keys).empty();
  co_return has_no_proof;
}

}  // namespace weft::federation
