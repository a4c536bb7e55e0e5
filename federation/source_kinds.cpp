#include "federation/source_kinds.h"

#include "federation/endpoint/endpoint_source.h"
#include "federation/file/file_source.h"
#include "federation/fragments/fragment_source.h"
#include "federation/sql/sql_source.h"
#include "federation/suggestion.h"

namespace weft::federation {

std::span<const SourceKind> source_kinds() {
  static const std::vector<std::string_view> kFragmentKeys = {"url",
                                                              "user",
                                                              "password",
                                                              "headers",
                                                              "ca_file",
                                                              "client_certificate",
                                                              "client_key",
                                                              "proxy",
                                                              "parallel_requests",
                                                              "requests_per_second",
                                                              "merges_graphs"};
  static const std::array kinds = {
      SourceKind{"sparql",
                 {"url", "user", "password", "headers", "ca_file", "client_certificate", "client_key", "proxy",
                  "engine", "max_rows", "parallel_requests", "requests_per_second", "merges_graphs"},
                 [](SourceConfig config, const Settings& settings, Network& network) {
                   return make_endpoint_source(std::move(config), settings, network, [](const Url&) { return true; });
                 }},
      SourceKind{"sql",
                 {"url", "user", "password", "mapping", "base", "keys", "parallel_requests"},
                 [](SourceConfig config, const Settings&, Network&) { return make_sql_source(std::move(config)); }},
      SourceKind{"tpf", kFragmentKeys, make_fragment_source},
      SourceKind{"brtpf", kFragmentKeys, make_fragment_source},
      SourceKind{"file",
                 {"paths", "base", "graph"},
                 [](SourceConfig config, const Settings&, Network&) { return make_file_source(std::move(config)); }},
  };
  return kinds;
}

const SourceKind& source_kind(std::string_view type) {
  std::vector<std::string_view> types;
  for (const SourceKind& kind : source_kinds()) {
    if (kind.type == type) return kind;
    types.push_back(kind.type);
  }
  throw InputError(unknown_name("type of source", type, types));
}

}  // namespace weft::federation
