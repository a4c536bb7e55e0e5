#include "mediator/query_sources.h"

#include <algorithm>

#include "execops/blank_node_watch.h"

namespace weft::mediator {

using federation::GrantedSource;
using federation::Source;

QuerySources::Split::Split(Source& endpoint)
    : granted(dynamic_cast<GrantedSource*>(&endpoint)),
      blank_nodes(granted != nullptr ? granted->underlying() : endpoint),
      without_blank_nodes(&blank_nodes.without_blank_nodes()),
      with_blank_nodes(&blank_nodes.with_blank_nodes()) {
  if (granted == nullptr) return;
  without_blank_nodes = &granted_parts.emplace_back(*granted, *without_blank_nodes);
  with_blank_nodes = &granted_parts.emplace_back(*granted, *with_blank_nodes);
}

bool QuerySources::Split::cover(const sparql::TriplePattern& triple) {
  bool in_time = true;
  for (const auto& asked : granted != nullptr ? granted->limit().readings(triple) : std::vector{triple}) {
    in_time &= blank_nodes.cover(asked);
  }
  return in_time;
}

QuerySources::QuerySources(const federation::Federation& federation, const QueryOptions& options)
    : federation_(federation),
      causes_(options.shows_source_details ? GrantedSource::Causes::Shown : GrantedSource::Causes::Hidden) {
  if (options.graphs) grant_.emplace(*options.graphs);
  for (Source* member : federation.members()) members_.push_back(&within_grant(*member));
}

Source& QuerySources::within_grant(Source& source) {
  if (!grant_) return source;
  return granted_.try_emplace(&source, federation_, source, *grant_, causes_).first->second;
}

Source& QuerySources::service(std::string_view address) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = addresses_.find(address); known != addresses_.end()) return *known->second;
  Source* source = federation_.find(address);
  const bool holds_catalog_data = source != nullptr || federation_.leads_to_a_source(std::string(address));
  if (source == nullptr) {
    const federation::Access access = grant_ ? federation::Access::Granted : federation::Access::Whole;
    std::unique_ptr<Source> added = federation_.make_service(std::string(address), access);
    source = added.get();
    added_.emplace(source, std::move(added));
  }
  if (holds_catalog_data) source = &within_grant(*source);
  addresses_.emplace(address, source);
  return *source;
}

bool QuerySources::is_in_catalog(const Source& source) const {
  const std::scoped_lock lock(mutex_);
  return !grant_ && !added_.contains(&source);
}

std::vector<planner::Member> QuerySources::parts_of(Source& source) {
  const std::scoped_lock lock(mutex_);
  const auto split = splits_.find(&source);
  if (split == splits_.end()) return {{&source, &source}};
  return {{split->second.without_blank_nodes, &source}, {split->second.with_blank_nodes, &source}};
}

bool QuerySources::split(Source& endpoint) {
  const std::scoped_lock lock(mutex_);
  return splits_.try_emplace(&endpoint, endpoint).second;
}

void QuerySources::announce(const planner::PlanPtr& plan) {
  const std::scoped_lock lock(mutex_);
  bool in_time = true;
  for (auto& entry : splits_) {
    Split& split = entry.second;
    for_each_node(plan, [&](const planner::Plan& node) {
      const auto* fetch = node.as<planner::op::Fetch>();
      if (fetch == nullptr || std::ranges::count(fetch->subquery.sources, split.with_blank_nodes) == 0) return;
      in_time &= split.cover(fetch->subquery.request.pattern->as<sparql::Bgp>()->triples.at(0));
    });
  }
  if (!in_time) throw execops::AssumptionFailed("a SERVICE needs more of an endpoint's blank nodes than were fetched");
}

void QuerySources::forget_replies() {
  const std::scoped_lock lock(mutex_);
  for (auto& [endpoint, split] : splits_) split.blank_nodes.forget_reply();
}

}  // namespace weft::mediator
