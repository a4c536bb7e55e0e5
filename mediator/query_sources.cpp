#include "mediator/query_sources.h"

#include <algorithm>

#include "execops/blank_node_watch.h"

namespace weft::mediator {

using federation::Source;

Source& QuerySources::service(std::string_view address) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = addresses_.find(address); known != addresses_.end()) return *known->second;
  Source* source = federation_.find(address);
  if (source == nullptr) {
    std::unique_ptr<Source> added = federation_.make_service(std::string(address));
    source = added.get();
    added_.emplace(source, std::move(added));
  }
  addresses_.emplace(address, source);
  return *source;
}

bool QuerySources::is_in_catalog(const Source& source) const {
  const std::scoped_lock lock(mutex_);
  return !added_.contains(&source);
}

std::vector<planner::Member> QuerySources::parts_of(Source& source) {
  const std::scoped_lock lock(mutex_);
  const auto split = splits_.find(&source);
  if (split == splits_.end()) return {{&source, &source}};
  return {{&split->second.without_blank_nodes(), &source}, {&split->second.with_blank_nodes(), &source}};
}

bool QuerySources::split(Source& endpoint) {
  const std::scoped_lock lock(mutex_);
  return splits_.try_emplace(&endpoint, endpoint).second;
}

void QuerySources::announce(const planner::PlanPtr& plan) {
  const std::scoped_lock lock(mutex_);
  bool in_time = true;
  for (auto& entry : splits_) {
    federation::BlankNodeSplit& split = entry.second;
    for_each_node(plan, [&](const planner::Plan& node) {
      const auto* fetch = node.as<planner::op::Fetch>();
      if (fetch == nullptr || std::ranges::count(fetch->subquery.sources, &split.with_blank_nodes()) == 0) return;
      in_time &= split.cover(fetch->subquery.request.pattern->as<sparql::Bgp>()->triples.at(0));
    });
  }
  if (!in_time) throw execops::AssumptionFailed("a SERVICE needs more of an endpoint's blank nodes than were fetched");
}

void QuerySources::forget_replies() {
  const std::scoped_lock lock(mutex_);
  for (auto& [endpoint, split] : splits_) split.forget_reply();
}

}  // namespace weft::mediator
