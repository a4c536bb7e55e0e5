#include "federation/sql/sql_source.h"

#include "federation/sql/connection_pool.h"
#include "federation/sql/estimate.h"
#include "federation/sql/r2rml_reader.h"
#include "federation/sql/solutions.h"
#include "federation/sql/term_search.h"
#include "federation/sql/unfolding.h"
#include "rdf/iri.h"
#include "rdf/row_set.h"

namespace weft::federation {
namespace sql {
namespace {

using Snapshot = std::shared_ptr<const MappedDatabase>;

const std::vector<sparql::TriplePattern>& triples_of(const sparql::Pattern& pattern) {
  return std::get<sparql::Bgp>(pattern.op).triples;
}

/// One call of `fetch`.
class Fetch {
 public:
  Fetch(ConnectionPool& pool, const Request& request, Sink& sink, Caller caller)
      : pool_(pool),
        request_(request),
        sink_(sink),
        caller_(std::move(caller)),
        pushed_(request.pattern->possible.list()) {}

  async::Task<> run(const std::vector<Scan>& scans) {
    const async::IndexedTask each = [&](size_t index, async::Context lane) {
      return run_scan(scans[index], std::move(lane));
    };
    co_await async::for_each(caller_.context, scans.size(), pool_.parallel_requests(*caller_.settings), each);
  }

 private:
  async::Task<> run_scan(const Scan& scan, async::Context context) {
    std::vector<KeyBlock> blocks = request_.keys ? cut_keys(scan, *request_.keys) : std::vector<KeyBlock>(1);
    const async::IndexedTask each = [&](size_t index, async::Context lane) {
      return run_statement(scan, std::move(blocks[index]), std::move(lane));
    };
    co_await async::for_each(context, blocks.size(), pool_.parallel_requests(*caller_.settings), each);
  }

  async::Task<> run_statement(const Scan& scan, KeyBlock block, async::Context context) {
    Select select = scan.select;
    if (block.condition) select.conditions.emplace_back(std::move(*block.condition));
    const Statement statement = make_statement(select, pool_.dialect());
    std::optional<rdf::RowSet> keys;
    if (block.to_check) keys.emplace(request_.keys->variables).insert(request_.keys->take(*block.to_check));
    const ConnectionPool::BlockHandler handle = [&](const RowBlock& rows) { return push(rows, scan, keys); };
    const Caller caller{context, caller_.settings, caller_.traffic};
    co_await pool_.stream(statement, handle, caller);
  }

  async::Task<> push(const RowBlock& rows, const Scan& scan, const std::optional<rdf::RowSet>& keys) {
    for (const Output& output : scan.outputs) {
      rdf::Batch batch = make_solutions(rows, scan.select, output);
      if (keys) batch.keep_rows(keys->select_present(batch));
      if (output.may_repeat) {
        const std::scoped_lock lock(mutex_);
        batch.keep_rows(pushed_.insert_new(batch));
      }
      batch.keep_columns(request_.variables);
      if (batch.rows > 0) co_await sink_.push(std::move(batch));
    }
  }

  ConnectionPool& pool_;
  const Request& request_;
  Sink& sink_;
  Caller caller_;
  std::mutex mutex_;
  rdf::RowSet pushed_;  // Of the outputs that may repeat.
};

class SqlSource final : public Source {
 public:
  SqlSource(const SourceConfig& config, std::unique_ptr<Driver> driver, std::optional<Mapping> mapping)
      : Source(config, driver->address()),
        mapping_(std::move(mapping)),
        pool_(std::move(driver), config.parallel_requests) {}

  async::Task<> check(Caller caller) override { co_await refresh(caller); }

  async::Task<std::vector<Estimate>> probe(std::vector<sparql::TriplePattern> patterns, Caller caller) override {
    if (!last_seen() || async::Clock::now() - confirmed_.load() >=
                            std::min<std::chrono::milliseconds>(config().tolerated_age, kLongestTrust))
      co_await refresh(caller);
    const Snapshot database = last_seen();
    std::vector<Estimate> estimates;
    estimates.reserve(patterns.size());
    for (const sparql::TriplePattern& pattern : patterns) estimates.push_back(estimate(*database, pattern));
    co_return estimates;
  }

  bool evaluates(const sparql::PatternPtr& pattern) const override {
    if (pattern->as<sparql::Bgp>() == nullptr || triples_of(*pattern).empty()) return false;
    if (triples_of(*pattern).size() == 1) return true;
    const Snapshot database = last_seen();
    const auto branches = database ? unfold(*database, triples_of(*pattern)) : std::nullopt;
    return branches && std::ranges::all_of(*branches, joins_in_database);
  }

  async::Task<> fetch(const Request& request, Sink& sink, Caller caller) override {
    if (!last_seen()) co_await refresh(caller);
    const Snapshot database = last_seen();
    const std::vector<Scan> scans = plan(*database, request);
    Fetch fetch(pool_, request, sink, caller);
    co_await naming_the_source(fetch.run(scans));
  }

  std::string describe(const Request& request) const override {
    const Snapshot database = last_seen();
    if (!database) return "-- the schema has not been read";
    std::string text;
    for (Scan& scan : plan(*database, request)) {
      const TermSearch keys(scan.key_terms);
      if (!keys.condition().columns.empty()) scan.select.conditions.emplace_back(keys.condition());
      text += (text.empty() ? "" : ";\n") + display(scan.select, pool_.dialect());
    }
    return text.empty() ? "-- the mapping gives no match" : text;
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
      if (!database || database->schema_version != connection.schema_version()) {
        database = map_database(connection, pool_.dialect(), mapping_, config());
        const std::scoped_lock lock(mutex_);
        database_.swap(database);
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
    if (!branches) throw failure("changed its schema while the query ran; run it again");
    return plan_scans(*branches, request);
  }

  std::optional<Mapping> mapping_;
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
    if (!config.base.empty() && !(rdf::is_absolute_iri(config.base) && rdf::has_only_iri_characters(config.base))) {
      throw InputError("'base' must be an absolute IRI, such as http://example.org/");
    }
    if (std::error_code unknown; !config.mapping.empty() && !std::filesystem::exists(config.mapping, unknown)) {
      throw InputError("the mapping " + config.mapping.string() + " does not exist");
    }
  } catch (const InputError& error) {
    throw InputError((config.declared_at.empty() ? "" : config.declared_at + ": ") + error.what());
  }
  std::optional<sql::Mapping> mapping;
  if (!config.mapping.empty()) mapping = sql::read_r2rml(config.mapping, config.base);
  return std::make_unique<sql::SqlSource>(config, std::move(driver), std::move(mapping));
}

}  // namespace weft::federation
