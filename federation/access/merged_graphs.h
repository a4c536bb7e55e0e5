#pragma once

#include "federation/access/grant.h"
#include "federation/source.h"

/// Whether a default graph holds the triples of the named graphs, so that a grant must not let it be read as it is.
namespace weft::federation {

struct Catalog;

/// The function by which one weft asks another. It has no value if that cannot tell.
inline constexpr const char* kMergesGraphs = "urn:weft:mergesGraphs";

/// Nothing if that depends on an endpoint of which the catalog does not say it.
std::optional<bool> any_member_merges_graphs(const Catalog& catalog);

/// Asks the endpoint. Nothing if its data fits both, and they give different answers under this grant.
async::Task<std::optional<bool>> default_graph_merges_named(Source& endpoint, const Grant& grant, Caller caller);

/// An endpoint whose url has `default-graph-uri`, so that its default graph is those named graphs.
struct ListedGraphs {
  /// Without the graphs that the grant does not allow.
  std::string url;
  bool is_any_granted = false;
};
/// Nothing if the url lists none.
std::optional<ListedGraphs> listed_default_graphs(const std::string& url, const Grant& grant);

}  // namespace weft::federation
