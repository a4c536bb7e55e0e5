#include "weft/catalog.h"

#include "federation/access/merged_graphs.h"
#include "federation/access/server_keys.h"
#include "federation/catalog.h"
#include "mediator/own_source.h"

namespace weft {
namespace {

federation::MakeSource maker_of(std::shared_ptr<DataSource> data) {
  if (!data) throw InputError("a source of the caller's own is null");
  return [data](federation::SourceConfig config) { return mediator::make_own_source(std::move(config), data); };
}

federation::OwnKinds internal_kinds(const SourceKinds& kinds) {
  federation::OwnKinds own;
  for (const auto& kind : kinds) {
    own[kind.first] = [make = kind.second](const auto& keys) { return maker_of(make(keys)); };
  }
  return own;
}

}  // namespace

Catalog::Catalog(const SourceKinds& own_kinds) : content_(std::make_unique<federation::Catalog>()) {
  content_->own_kinds = internal_kinds(own_kinds);
}
Catalog::Catalog(Catalog&&) noexcept = default;
Catalog& Catalog::operator=(Catalog&&) noexcept = default;
Catalog::~Catalog() = default;

Catalog Catalog::load(const std::filesystem::path& file, const SourceKinds& own_kinds) {
  Catalog catalog;
  *catalog.content_ = federation::read_catalog(file, internal_kinds(own_kinds));
  return catalog;
}

Catalog Catalog::parse(std::string_view toml, const std::filesystem::path& file, const SourceKinds& own_kinds) {
  Catalog catalog;
  *catalog.content_ = federation::parse_catalog(toml, file, internal_kinds(own_kinds));
  return catalog;
}

Catalog& Catalog::add(const std::string& location) {
  content_->add_location(location);
  return *this;
}

Catalog& Catalog::add(const std::string& name, const std::map<std::string, Value>& keys) {
  content_->add_source(name, keys);
  return *this;
}

Catalog& Catalog::add(const std::string& name, std::shared_ptr<DataSource> source) {
  federation::MakeSource make = maker_of(std::move(source));
  content_->add_source({.name = name, .type = "code"});
  content_->own_sources[name] = std::move(make);
  return *this;
}

Catalog& Catalog::add_function(const std::string& iri, Function function) {
  functions_[iri] = std::move(function);
  return *this;
}

Catalog& Catalog::set(std::string_view setting, std::string_view value) {
  constexpr std::string_view kServer = "server.";
  if (setting.starts_with(kServer)) {
    federation::set_server_key(content_->server, setting.substr(kServer.size()), value);
  } else {
    content_->settings.set(setting, value);
  }
  return *this;
}

Catalog& Catalog::allow_any_service() {
  allows_any_service_ = true;
  return *this;
}

Catalog& Catalog::tell_of_merged_graphs() {
  const std::optional<bool> merges = federation::any_member_merges_graphs(*content_);
  return add_function(federation::kMergesGraphs,
                      [merges](const auto& /*arguments*/) { return merges ? Term::boolean(*merges) : Term(); });
}

const ServerSettings& Catalog::server() const { return content_->server; }
std::optional<std::chrono::milliseconds> Catalog::timeout() const { return content_->settings.timeout; }
bool Catalog::allows_partial_answers() const { return content_->settings.on_error == federation::OnError::Partial; }
std::vector<std::filesystem::path> Catalog::files() const { return content_->files(); }

}  // namespace weft
