#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "weft/catalog.h"
#include "weft/export.h"
#include "weft/results.h"

namespace weft {

namespace mediator {
struct Engine;
}
namespace sparql {
struct Query;
}

struct QueryOptions {
  /// What error messages call the query.
  std::string file = "query";
  /// For its relative IRIs.
  std::string base{};
  /// If either has an IRI, the two take the place of the query's FROM and FROM NAMED.
  std::vector<std::string> default_graphs{}, named_graphs{};
  /// The only graphs that the query may read, in any source: IRIs, starts of IRIs followed by `*`, and "default".
  std::optional<std::vector<std::string>> graphs{};
  /// With `graphs`, a plan leaves out its requests and bytes, and a SourceError has its cause only as a nested
  /// exception, for these may tell of other graphs. Set this if whoever reads them may know all.
  bool shows_source_details = false;
  /// A stop cancels the query.
  std::stop_token stop{};
  /// For a query that has waited its turn: the setting `timeout` counts from here.
  std::optional<std::chrono::steady_clock::time_point> asked_at{};
};

enum class PlanFormat { Text, Json, Dot };

struct ExplainOptions {
  PlanFormat format = PlanFormat::Text;
  /// Runs the query, and adds what each operator did.
  bool analyze = false;
  /// Takes each of the run's `Results::warnings`.
  std::function<void(const std::string&)> warn{};
  /// Takes each of its `Results::missing_sources`.
  std::function<void(const std::string&)> miss{};
};

struct SourceHealth {
  std::string name, type, address;
  /// Empty if it answers.
  std::string error;
  /// The catalog or the mapping is at fault, not the source.
  bool is_misconfigured = false;
};

/// What `Mediator::analyze` did for one source.
struct Analysis {
  std::string name;
  /// Empty if its summary was built and stored.
  std::string error;
  uint64_t triples = 0, predicates = 0, summary_bytes = 0;
  /// Its `changes` allows queries to rely on the summary.
  bool is_trusted = false;
};

/// What the queries that have ended came to.
struct Totals {
  /// A query that was cancelled is no failure. One that does not parse never starts.
  uint64_t queries = 0, failures = 0, rows = 0;
  /// Each source of the catalog, and then, under an empty name, all other SERVICE addresses.
  std::vector<SourceStatistics> sources;
};

/// Values of variables, by name without the question mark.
using Bindings = std::map<std::string, Term>;

/// A query that is parsed once and run many times, by any number of threads. It may outlive its Mediator.
class PreparedQuery {
 public:
  /// Runs it as if each value were written in the place of its variable, which can still be selected. A value stays
  /// one term, whatever its text. Throws InputError for a variable that the query lacks or assigns.
  Results query(const Bindings& parameters = {}) const;
  Results::Form form() const;

 private:
  friend class Mediator;
  PreparedQuery() = default;

  std::shared_ptr<mediator::Engine> engine_;
  std::shared_ptr<const sparql::Query> query_;
  QueryOptions options_;
};

/// Runs queries over the sources of one catalog. Keep it: it holds connections, loaded files and statistics.
/// Any number of threads may use it at once, and Results may outlive it.
class Mediator {
 public:
  /// Contacts nothing. Throws InputError for a missing file, a bad mapping or a bad address.
  explicit Mediator(const Catalog& catalog);

  /// Starts the query. Throws InputError if it does not parse; later failures are thrown by reading the results.
  Results query(std::string_view sparql, const QueryOptions& options = {}) const;
  /// Throws InputError if the query does not parse. Contacts nothing.
  PreparedQuery prepare(std::string_view sparql, const QueryOptions& options = {}) const;
  /// Probes the sources, and describes the plan.
  std::string explain(std::string_view sparql, const ExplainOptions& how = {}, const QueryOptions& options = {}) const;
  /// Throws InputError if the query does not parse. Contacts nothing.
  void check(std::string_view sparql, const QueryOptions& options = {}) const;
  /// Contacts nothing until it is written. Throws InputError for bad options.
  Export export_data(const ExportOptions& options = {}) const;
  /// Tries every source.
  std::vector<SourceHealth> check_sources(std::stop_token stop = {}) const;
  /// Builds and stores a summary of each member. `report` is called as each ends, by one thread at a time.
  void analyze(const std::function<void(const Analysis&, size_t done, size_t all)>& report) const;

  /// Since it was made, or last reset.
  Totals totals() const;
  /// Returns what they were, so that no query is lost between reading and resetting.
  Totals reset_totals() const;

 private:
  std::shared_ptr<mediator::Engine> engine_;
};

std::string_view version();
/// What the setting `rules_off` takes.
std::vector<std::string_view> rule_names();
/// The `file:` IRI of a path, as the base of a query that was read from it.
std::string file_iri(const std::filesystem::path& file);

}  // namespace weft
