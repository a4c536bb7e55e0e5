#pragma once

#include "federation/distinct_sink.h"
#include "federation/sql/drivers/connection_pool.h"
#include "federation/sql/scans/scan_plan.h"
#include "federation/sql/scans/term_search.h"
#include "federation/sql/translation/whole_query.h"
#include "rdf/row_set.h"

namespace weft::federation::sql {

/// One call of `Source::fetch`: it runs the statements, and pushes their solutions.
class Fetch {
 public:
  Fetch(ConnectionPool& pool, const Request& request, Sink& sink, Caller caller);

  async::Task<> run(const std::vector<Scan>& scans);
  async::Task<> run(const WholeQuery& query);

 private:
  /// The keys that a statement is for, if its solutions have to be checked against them.
  using Keys = std::optional<rdf::RowSet>;

  async::Task<> for_each(const async::Context& context, size_t count, const async::IndexedTask& each) const;
  async::Task<> run_statement(const Scan& scan, KeyBlock block, async::Context context);
  async::Task<> run_statement(const WholeQuery& query, const WholeQuery::Block& block, async::Context context);
  async::Task<> push_outputs(const RowBlock& rows, const Scan& scan, const Keys& keys);
  async::Task<> push(rdf::Batch batch, const Keys& keys, bool may_repeat);
  Keys keys_of(const std::optional<rdf::Selection>& rows) const;

  ConnectionPool& pool_;
  const Request& request_;
  Sink& sink_;
  Caller caller_;
  DistinctSink distinct_;  // For the outputs that may repeat.
};

}  // namespace weft::federation::sql
