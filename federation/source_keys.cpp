#include "federation/source_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "federation/quantities.h"
#include "weft/error.h"

namespace weft::federation {
namespace {

std::map<std::string, std::string> text_map_of(const toml::node& node) {
  std::map<std::string, std::string> texts;
  for (const auto& [key, value] : table_of(node)) texts.emplace(key.str(), text_of(value));
  return texts;
}

/// Each value is the columns of one key, or a list of such lists.
decltype(SourceConfig::keys) keys_of(const toml::node& node) {
  decltype(SourceConfig::keys) keys;
  for (const auto& [name, value] : table_of(node)) {
    auto& of_table = keys[std::string(name.str())];
    if (value.is_array() && value.as_array()->is_homogeneous(toml::node_type::array)) {
      for (const toml::node& key : *value.as_array()) of_table.push_back(texts_of(key));
    } else {
      of_table.push_back(texts_of(value));
    }
    if (std::ranges::any_of(of_table, [](const auto& key) { return key.empty(); })) {
      throw InputError("a key needs at least one column");
    }
  }
  return keys;
}

std::chrono::milliseconds tolerated_age(const std::string& changes) {
  if (changes == "always") return {};
  return changes == "never" ? std::chrono::milliseconds::max() : parse_duration(changes);
}

using Node = const toml::node&;

struct SourceKey {
  std::string_view name;
  void (*read)(SourceConfig&, Node);
};

constexpr std::array kSourceKeys = {
    SourceKey{"type", [](SourceConfig& s, Node n) { s.type = text_of(n); }},
    SourceKey{"url", [](SourceConfig& s, Node n) { s.url = text_of(n); }},
    SourceKey{"user", [](SourceConfig& s, Node n) { s.user = text_of(n); }},
    SourceKey{"password", [](SourceConfig& s, Node n) { s.password = secret_of(n); }},
    SourceKey{"headers", [](SourceConfig& s, Node n) { s.headers = text_map_of(n); }},
    SourceKey{"ca_file", [](SourceConfig& s, Node n) { s.ca_file = existing_file(s.directory, text_of(n)); }},
    SourceKey{"client_certificate",
              [](SourceConfig& s, Node n) { s.client_certificate = existing_file(s.directory, text_of(n)); }},
    SourceKey{"client_key", [](SourceConfig& s, Node n) { s.client_key = existing_file(s.directory, text_of(n)); }},
    SourceKey{"proxy", [](SourceConfig& s, Node n) { s.proxy = text_of(n); }},
    SourceKey{"engine", [](SourceConfig& s, Node n) { s.engine = text_of(n); }},
    SourceKey{"max_rows", [](SourceConfig& s, Node n) { s.max_rows = parse_count(quantity_of(n), 1); }},
    SourceKey{"parallel_requests", [](SourceConfig& s, Node n) { s.parallel_requests = parse_count(quantity_of(n)); }},
    SourceKey{"requests_per_second",
              [](SourceConfig& s, Node n) {
                s.requests_per_second = n.value<double>();
                if (!(s.requests_per_second >= 1e-3)) throw InputError("expected a number above 0, without quotes");
              }},
    SourceKey{"mapping", [](SourceConfig& s, Node n) { s.mapping = existing_file(s.directory, text_of(n)); }},
    SourceKey{"base", [](SourceConfig& s, Node n) { s.base = iri_of(n); }},
    SourceKey{"keys", [](SourceConfig& s, Node n) { s.keys = keys_of(n); }},
    SourceKey{"paths",
              [](SourceConfig& s, Node n) {
                for (const std::string& path : texts_of(n)) s.paths.push_back(path_in(s.directory, path));
              }},
    SourceKey{"graph", [](SourceConfig& s, Node n) { s.graph = iri_of(n); }},
    SourceKey{"vocabulary", [](SourceConfig& s, Node n) { s.vocabulary = existing_file(s.directory, text_of(n)); }},
    SourceKey{"merges_graphs", [](SourceConfig& s, Node n) { s.merges_graphs = flag_of(n); }},
    SourceKey{"union_default_graph", [](SourceConfig& s, Node n) { s.union_default_graph = flag_of(n); }},
    SourceKey{"service_only", [](SourceConfig& s, Node n) { s.service_only = flag_of(n); }},
    SourceKey{"aliases", [](SourceConfig& s, Node n) { s.aliases = texts_of(n); }},
    SourceKey{"changes", [](SourceConfig& s, Node n) { s.tolerated_age = tolerated_age(text_of(n)); }},
};

}  // namespace

void read_source_key(SourceConfig& source, std::string_view key, Node value) {
  try {
    std::ranges::find(kSourceKeys, key, &SourceKey::name)->read(source, value);
  } catch (const InputError& error) {
    throw InputError(fmt::format("key '{}': {}", key, error.what()));
  }
}

}  // namespace weft::federation
