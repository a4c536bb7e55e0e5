#include "federation/sql/sql_source.h"

#include "federation/sql/drivers/connection_pool.h"
#include "federation/sql/estimate.h"
#include "federation/sql/export/database_export.h"
#include "federation/sql/fetch.h"
#include "federation/sql/mapping/mapping_checks.h"
#include "federation/sql/mapping/r2rml_reader.h"
#include "federation/sql/mapping/viewed_rules.h"
#include "federation/sql/scans/counting.h"
#include "federation/sql/scans/pruning.h"
#include "federation/sql/scans/term_search.h"
#include "federation/sql/scans/unfolding.h"
#include "federation/sql/scans/unique_keys.h"

namespace weft::federation {
namespace sql {
namespace {

using Snapshot = std::shared_ptr<const MappedDatabase>;

constexpr const char* kSchemaChanged = "changed its schema while the query ran; run it again";

const std::vector<sparql::TriplePattern>& triples_of(const sparql::Pattern& pattern) {
  return std::get<sparql::Bgp>(pattern.op).triples;
}

Request pruned_request(Request request, const MappedDatabase& database) {
  request.pattern = pruned(request.pattern, database);
  return request;
}

std::string display(std::vector<Scan> scans, const Dialect& dialect) {
  std::string text;
  for (Scan& scan : scans) {
    const TermSearch keys(scan.key_terms);
    if (!keys.condition().columns.empty()) scan.select.conditions.emplace_back(keys.condition());
    text += (text.empty() ? "" : ";\n") + to_sql(scan.select, dialect).display();
  }
  return text;
}

class SqlSource final : public Source, public Exportable {
 public:
  SqlSource(const SourceConfig& config, std::unique_ptr<Driver> driver, GivenMapping mapping)
      : Source(config, driver->address()),
        mapping_(std::move(mapping)),
        pool_(std::move(driver), config.parallel_requests) {}

  async::Task<> check(Caller caller) override {
    co_await refresh(caller);
    const std::function<void(Connection&)> work = [this](Connection& connection) {
      check_joins(*last_seen(), connection, pool_.dialect());
    };
    co_await naming_the_source(pool_.run(work, caller));
  }

  async::Task<std::vector<Estimate>> probe(std::vector<sparql::TriplePattern> patterns, Caller caller) override {
    if (!last_seen() || async::Clock::now() - confirmed_.load() >=
                            std::min<std::chrono::milliseconds>(config().tolerated_age, kLongestTrust))
      co_await refresh(caller);
    const Snapshot database = last_seen();
    std::vector<Estimate> estimates;
    estimates.reserve(patterns.size());
    for (const sparql::TriplePattern& pattern : patterns)
      estimates.push_back(estimate(*database, pattern, caller.wants_values));
    co_return estimates;
  }

  bool evaluates(const sparql::PatternPtr& whole) const override {
    const Snapshot database = last_seen();
    const sparql::PatternPtr pattern = database ? pruned(whole, *database) : whole;
    if (pattern->as<sparql::Bgp>() == nullptr) {
      const Request request{pattern, pattern->possible.list()};
      return database && !is_counted_by_fewer_scans(*pattern, *database, pool_.dialect()) &&
             WholeQuery::translate(*database, pool_.dialect(), request, pattern->possible);
    }
    if (triples_of(*pattern).size() <= 1) return !triples_of(*pattern).empty();
    const auto branches = database ? unfold(*database, triples_of(*pattern)) : std::nullopt;
    return branches && std::ranges::all_of(*branches, joins_in_database);
  }

  async::Task<> fetch(const Request& whole, Sink& sink, Caller caller) override {
    if (!last_seen()) co_await refresh(caller);
    const Snapshot database = last_seen();
    const Request request = pruned_request(whole, *database);
    Fetch fetch(pool_, request, sink, caller);
    if (request.pattern->as<sparql::Bgp>() != nullptr) {
      const std::vector<Scan> scans = plan(*database, request);
      co_await naming_the_source(fetch.run(scans));
    } else {
      const std::unique_ptr<WholeQuery> query = translate(*database, request);
      co_await naming_the_source(fetch.run(*query));
    }
  }

  std::string describe(const Request& whole) const override {
    const Snapshot database = last_seen();
    if (!database) return "-- the schema has not been read";
    const Request request = pruned_request(whole, *database);
    const std::string text = request.pattern->as<sparql::Bgp>() != nullptr
                                 ? display(plan(*database, request), pool_.dialect())
                                 : translate(*database, request)->display();
    return text.empty() ? "-- the mapping gives no match" : text;
  }

  std::vector<sparql::VariableSet> keys_of(const sparql::Bgp& pattern) const override {
    const Snapshot database = last_seen();
    const auto branches = database ? unfold(*database, pattern.triples) : std::nullopt;
    std::vector<sparql::VariableSet> keys;
    if (!branches || branches->size() != 1) return keys;
    for (const auto& [variable, term] : branches->front().bindings) {
      if (rows_differ_on(branches->front(), {&variable, 1})) keys.push_back({variable});
    }
    return keys;
  }

  std::unique_ptr<QuadReader> open_export(const ExportRequest& request, const Caller& caller) const override {
    return export_database(*this, pool_.driver(), mapping_, request, caller);
  }

  bool adopt(const std::shared_ptr<const view::View>& view) override {
    if (folds_into(*view, mapping_.mapping)) mapping_.view = view;
    return mapping_.view != nullptr;
  }

  Traits traits() const override {
    return {.row_cost = pool_.dialect().row_cost, .request_rows = pool_.dialect().statement_rows};
  }

 private:
  /// However seldom the data changes. It also keeps "never" from overflowing the clock.
  static constexpr std::chrono::hours kLongestTrust{24};

  Snapshot last_seen() const {
    const std::scoped_lock lock(mutex_);
    return database_;
  }

  /// Reads the schema again if it has changed: an answer depends on its tables, types and keys.
  async::Task<> refresh(Caller caller) {
    const std::function<void(Connection&)> work = [this](Connection& connection) {
      const async::Clock::time_point now = async::Clock::now();
      Snapshot database = last_seen();
      if (!database || !has_same_schema(*database, connection, mapping_.mapping)) {
        database = map_database(connection, pool_.dialect(), mapping_, config());
        const std::scoped_lock lock(mutex_);
        database_.swap(database);
      } else {
        check_primary_keys(*database, connection);
      }
      confirmed_ = now;
    };
    co_await naming_the_source(pool_.run(work, caller));
  }

  async::Task<> naming_the_source(async::Task<> task) const {
    try {
      co_await task;
    } catch (const DatabaseError& error) {
      throw failure(error.what());
    }
  }

  std::vector<Scan> plan(const MappedDatabase& database, const Request& request) const {
    const auto branches = unfold(database, triples_of(*request.pattern));
    if (!branches) throw failure(kSchemaChanged);
    return plan_scans(*branches, request, pool_.dialect());
  }

  std::unique_ptr<WholeQuery> translate(const MappedDatabase& database, const Request& request) const {
    // `evaluates` has tried all the variables. Fewer make a shorter statement, but now and then none.
    for (const sparql::VariableSet& variables : {sparql::VariableSet(request.variables), request.pattern->possible}) {
      if (auto query = WholeQuery::translate(database, pool_.dialect(), request, variables)) return query;
    }
    throw failure(kSchemaChanged);
  }

  GivenMapping mapping_;
  ConnectionPool pool_;
  std::atomic<async::Clock::time_point> confirmed_;
  mutable std::mutex mutex_;
  Snapshot database_;
};

}  // namespace
}  // namespace sql

std::unique_ptr<Source> make_sql_source(SourceConfig config) {
  std::unique_ptr<sql::Driver> driver;
  try {
    driver = sql::make_driver(config);
  } catch (const InputError& error) {
    throw InputError((config.declared_at.empty() ? "" : config.declared_at + ": ") + error.what());
  }
  sql::GivenMapping given;
  if (!config.mapping.empty()) given.mapping = sql::read_r2rml(config.mapping, config.base);
  return std::make_unique<sql::SqlSource>(config, std::move(driver), std::move(given));
}

}  // namespace weft::federation
