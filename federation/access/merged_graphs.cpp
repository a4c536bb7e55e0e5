#include "federation/access/merged_graphs.h"

#include <algorithm>

#include "federation/endpoint/endpoint_source.h"
#include "federation/sinks.h"
#include "rdf/row_set.h"

namespace weft::federation {

using namespace sparql;

namespace {

constexpr uint64_t kSampleRows = 32;

/// Blank nodes cannot be asked for, and engines may find a literal only in another spelling than they gave.
rdf::Batch surest_keys(const rdf::Batch& sample) {
  for (const std::vector<Variable>& variables : {std::vector<Variable>{"s", "p", "o"}, {"s", "p"}}) {
    rdf::Batch keys = distinct_rows(sample, variables);
    keys.keep_rows(rdf::rows_where(keys.rows, [&](uint32_t row) {
      return std::ranges::all_of(keys.columns, [&](const rdf::Column& column) { return column[row].is_iri(); });
    }));
    if (keys.rows > 0) return keys;
  }
  return distinct_rows(sample, {"p"});
}

}  // namespace

async::Task<bool> default_graph_merges_named(Source& endpoint, Caller caller) {
  co_await endpoint.probe({}, caller);
  const bool chooses_default_graph = endpoint.config().url.find("default-graph-uri=") != std::string::npos;
  if (profile_of(endpoint) == &virtuoso_profile() && !chooses_default_graph) co_return true;

  TriplePattern triple{Slot("s"), Slot("p"), Slot("o"), Slot("g")};
  const Request named{.pattern = make_pattern(Bgp{{triple}}), .variables = {"s", "p", "o"}, .limit = kSampleRows};
  CollectingSink rows;
  co_await endpoint.fetch(named, rows, caller);
  const rdf::Batch sample = rows.take();
  if (sample.rows == 0) co_return false;

  triple.graph.reset();
  const auto keys = std::make_shared<rdf::Batch>(surest_keys(sample));
  const Request unnamed{
      .pattern = make_pattern(Bgp{{triple}}), .variables = keys->variables, .keys = keys, .distinct = true};
  co_await endpoint.fetch(unnamed, rows, caller);
  rdf::RowSet found(keys->variables);
  found.insert(rows.take());
  co_return found.select_present(*keys).size() == keys->rows;
}

}  // namespace weft::federation
