#pragma once

#include <map>
#include <mutex>

#include "federation/endpoint/blank_node_split.h"
#include "federation/federation.h"
#include "planner/planner.h"

namespace weft::mediator {

/// The sources as one query sees them: the catalog's, those that its SERVICE clauses add, and the endpoints that it has
/// had to split by blank nodes. Safe from many threads.
class QuerySources final : public planner::SourceDirectory {
 public:
  explicit QuerySources(const federation::Federation& federation) : federation_(federation) {}

  federation::Source& service(std::string_view address) override;
  bool is_in_catalog(const federation::Source& source) const override;
  std::vector<planner::Member> parts_of(federation::Source& source) override;

  /// False if it was split already.
  bool split(federation::Source& endpoint);
  /// Tells the split endpoints what the plan will ask of them. Throws AssumptionFailed if that comes too late.
  void announce(const planner::PlanPtr& plan);
  /// Between two plans.
  void forget_replies();

 private:
  const federation::Federation& federation_;
  mutable std::mutex mutex_;
  std::map<std::string, federation::Source*, std::less<>> addresses_;
  std::map<const federation::Source*, std::unique_ptr<federation::Source>> added_;
  std::map<const federation::Source*, federation::BlankNodeSplit> splits_;
};

}  // namespace weft::mediator
