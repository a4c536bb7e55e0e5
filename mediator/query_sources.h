#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "federation/access/granted_source.h"
#include "federation/federation.h"
#include "federation/view/viewed_split.h"
#include "planner/planner.h"
#include "weft/mediator.h"

namespace weft::mediator {

/// The sources as one query sees them: the catalog's, those that its SERVICE clauses add, and the endpoints that it has
/// had to split by blank nodes. If the query may read only some graphs, it hands out no source of the catalog but
/// behind a GrantedSource. Safe from many threads.
class QuerySources final : public planner::SourceDirectory {
 public:
  /// Throws InputError for a bad grant.
  QuerySources(const federation::Federation& federation, const QueryOptions& options);

  const std::vector<federation::Source*>& members() const { return members_; }
  federation::Source& service(std::string_view address) override;
  /// False for a GrantedSource too, of which nothing may be remembered or recalled.
  bool is_in_catalog(const federation::Source& source) const override;
  std::vector<planner::Member> parts_of(federation::Source& source) override;

  /// False if it was split already.
  bool split(federation::Source& endpoint);
  /// Tells the split endpoints what the plan will ask of them. Throws AssumptionFailed if that comes too late.
  void announce(const planner::PlanPtr& plan);
  /// Between two plans.
  void forget_replies();

 private:
  struct Split {
    explicit Split(federation::Source& endpoint);
    /// False if it comes too late.
    bool cover(const sparql::TriplePattern& triple);

    /// Null unless the endpoint is one.
    federation::GrantedSource* granted;
    federation::ViewedSplit blank_nodes;
    std::deque<federation::GrantedSource> granted_parts;
    federation::Source *without_blank_nodes, *with_blank_nodes;
  };

  federation::Source& within_grant(federation::Source& source);

  const federation::Federation& federation_;
  std::optional<federation::Grant> grant_;
  federation::GrantedSource::Causes causes_;
  std::vector<federation::Source*> members_;

  mutable std::mutex mutex_;
  std::map<std::string, federation::Source*, std::less<>> addresses_;
  std::map<const federation::Source*, std::unique_ptr<federation::Source>> added_;
  std::map<const federation::Source*, federation::GrantedSource> granted_;
  std::map<const federation::Source*, Split> splits_;
};

}  // namespace weft::mediator
