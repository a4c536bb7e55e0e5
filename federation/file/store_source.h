#pragma once

#include "federation/file/quad_store.h"
#include "federation/source.h"

namespace weft::federation {

/// A source whose data is a QuadStore. A subclass says where the store comes from.
class StoreSource : public Source {
 public:
  using Source::Source;

  async::Task<> check(Caller caller) override;
  async::Task<std::vector<Estimate>> probe(std::vector<sparql::TriplePattern> patterns, Caller caller) override;
  bool evaluates(const sparql::PatternPtr& pattern) const override;
  async::Task<> fetch(const Request& request, Sink& sink, Caller caller) override;
  std::string describe(const Request& request) const override;

 protected:
  using Snapshot = std::shared_ptr<const QuadStore>;
  enum class Freshness { LastSeen, Current };

  virtual async::Task<Snapshot> snapshot(Freshness freshness, Caller caller) = 0;
};

}  // namespace weft::federation
