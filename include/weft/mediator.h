#pragma once

#include <functional>
#include <memory>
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

struct QueryOptions {
  /// What error messages call the query.
  std::string file = "query";
  /// For its relative IRIs.
  std::string base;
};

enum class PlanFormat { Text, Json, Dot };

struct ExplainOptions {
  PlanFormat format = PlanFormat::Text;
  /// Runs the query, and adds what each operator did.
  bool analyze = false;
};

struct SourceHealth {
  std::string name, address;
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

/// Runs queries over the sources of one catalog. Keep it: it holds connections, loaded files and statistics.
/// Any number of threads may use it at once, and Results may outlive it.
class Mediator {
 public:
  /// Contacts nothing. Throws InputError for a missing file, a bad mapping or a bad address.
  explicit Mediator(const Catalog& catalog);

  /// Starts the query. Throws InputError if it does not parse; later failures are thrown by reading the results.
  Results query(std::string_view sparql, const QueryOptions& options = {}) const;
  /// Probes the sources, and describes the plan.
  std::string explain(std::string_view sparql, const ExplainOptions& how = {}, const QueryOptions& options = {}) const;
  /// Throws InputError if the query does not parse. Contacts nothing.
  void check(std::string_view sparql, const QueryOptions& options = {}) const;
  /// Contacts nothing until it is written. Throws InputError for bad options.
  Export export_data(const ExportOptions& options = {}) const;
  /// Tries every source.
  std::vector<SourceHealth> check_sources() const;
  /// Builds and stores a summary of each member. `report` is called as each ends, by one thread at a time.
  void analyze(const std::function<void(const Analysis&, size_t done, size_t all)>& report) const;

 private:
  std::shared_ptr<mediator::Engine> engine_;
};

std::string_view version();
/// What the setting `rules_off` takes.
std::vector<std::string_view> rule_names();
/// The `file:` IRI of a path, as the base of a query that was read from it.
std::string file_iri(const std::filesystem::path& file);

}  // namespace weft
