#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace weft::federation {

/// One `[sources.NAME]` of a catalog, with the environment read and paths joined to the catalog's folder.
struct SourceConfig {
  std::string name;
  std::string type;
  /// Where it was declared, as "catalog.toml:12", to begin the message of an InputError.
  std::string declared_at;
  /// What a relative path inside `url` is relative to.
  std::filesystem::path directory;
  /// Letters and digits that begin the scope of this source's blank nodes, and of no other's.
  std::string blank_scope;

  std::string url;
  std::string user, password;
  std::map<std::string, std::string> headers;
  std::filesystem::path ca_file, client_certificate, client_key;
  /// Empty for none. If it is not given, the environment says.
  std::optional<std::string> proxy;
  std::string engine;
  std::optional<double> requests_per_second;
  std::optional<size_t> max_rows;
  std::optional<size_t> parallel_requests;

  std::filesystem::path mapping;
  std::string base;
  /// For a table, a view or a triples map, the sets of columns that the user says are unique in it.
  std::map<std::string, std::vector<std::vector<std::string>>> keys;

  std::vector<std::string> paths;  // May hold wildcards.
  /// The named graph that receives the files' default graph; empty for none.
  std::string graph;

  /// Maps its terms to the shared ones; empty for none.
  std::filesystem::path vocabulary;
  /// The catalog's, unless the source is `service_only`.
  std::vector<std::filesystem::path> ontology;
  /// Whether its default graph merges its named graphs of its own accord, if that is declared.
  std::optional<bool> merges_graphs;
  bool union_default_graph = false;
  bool service_only = false;
  /// Further SERVICE addresses that mean this source.
  std::vector<std::string> aliases;
  /// How old remembered knowledge of the source may be and still be trusted.
  std::chrono::milliseconds tolerated_age{0};
};

}  // namespace weft::federation
