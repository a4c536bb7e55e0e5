#include "federation/source_kinds.h"

#include "federation/endpoint/endpoint_source.h"
#include "federation/file/file_source.h"
#include "federation/fragments/fragment_source.h"
#include "federation/sql/sql_source.h"
#include "federation/suggestion.h"

namespace weft::federation {
namespace {

std::vector<std::string_view> with_http_keys(std::vector<std::string_view> own) {
  own.insert(own.begin(), {"url", "user", "password", "headers", "ca_file", "client_certificate", "client_key", "proxy",
                           "parallel_requests", "requests_per_second", "merges_graphs"});
  return own;
}

}  // namespace

std::span<const SourceKind> source_kinds() {
  static const std::array kinds = {
      SourceKind{"sparql", with_http_keys({"engine", "max_rows"}),
                 [](SourceConfig config, const Settings& settings, Network& network) {
                   return make_endpoint_source(std::move(config), settings, network, [](const Url&) { return true; });
                 }},
      SourceKind{"sql",
                 {"url", "user", "password", "mapping", "base", "keys", "parallel_requests"},
                 [](SourceConfig config, const Settings&, Network&) { return make_sql_source(std::move(config)); }},
      SourceKind{"tpf", with_http_keys({}), make_fragment_source},
      SourceKind{"brtpf", with_http_keys({}), make_fragment_source},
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
