#include "federation/federation.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "federation/endpoint/endpoint_source.h"
#include "federation/source_kinds.h"
#include "federation/suggestion.h"
#include "federation/view/view_source.h"
#include "federation/view/viewed_files.h"

namespace weft::federation {
namespace {

constexpr std::string_view kSourcePrefix = "urn:source:";

}  // namespace

Federation::Federation(const Catalog& catalog, OtherServices other_services)
    : settings_(catalog.settings),
      other_services_(other_services),
      network_(std::make_unique<Network>(settings_.cache_size)),
      merges_graphs_(catalog.merges_graphs) {
  if (!catalog.ontology.empty()) schema_ = std::make_shared<view::RdfsSchema>(catalog.ontology);
  for (SourceConfig config : catalog.sources) {
    config.blank_scope = fmt::format("s{}x", sources_.size());
    Source* source = sources_.emplace_back(with_view(make_source(config, catalog), catalog)).get();
    if (!config.service_only) members_.push_back(source);
    if (std::exchange(config.union_default_graph, false))
      without_union_[source] = with_view(make_source(config, catalog), catalog);
  }
  if (!schema_) return;
  const SourceConfig ontology{.name = "reasoning.ontology",
                              .type = "file",
                              .blank_scope = "o",
                              .paths = {catalog.ontology.begin(), catalog.ontology.end()}};
  members_.push_back(sources_.emplace_back(view::make_ontology_source(ontology, *schema_)).get());
}

Federation::~Federation() = default;

std::unique_ptr<Source> Federation::make_source(SourceConfig config, const Catalog& catalog) const {
  const auto own = catalog.own_sources.find(config.name);
  if (own != catalog.own_sources.end()) return own->second(std::move(config));
  const SourceKind& kind = source_kind(config.type);
  return kind.make(std::move(config), settings_, *network_);
}

std::unique_ptr<Source> Federation::with_view(std::unique_ptr<Source> source, const Catalog& catalog) const {
  SourceConfig config = source->config();
  const auto seen = std::make_shared<view::View>(view::View{.schema = config.service_only ? nullptr : schema_});
  if (seen->schema) config.paths.insert(config.paths.end(), catalog.ontology.begin(), catalog.ontology.end());
  if (const auto file = catalog.vocabularies.find(config.name); file != catalog.vocabularies.end()) {
    seen->vocabulary = std::make_shared<view::Vocabulary>(file->second);
    config.paths.push_back(file->second);
  }
  if (!seen->schema && !seen->vocabulary) return source;
  if (config.type == "file") return view::make_viewed_files(std::move(config), *source, seen);
  return std::make_unique<ViewSource>(std::move(config), std::move(source), seen);
}

Source& Federation::without_union(Source& source) const {
  return source.config().union_default_graph ? *without_union_.at(&source) : source;
}

std::optional<bool> Federation::merges_graphs(const Source& source) const {
  if (const auto declared = merges_graphs_.find(source.name()); declared != merges_graphs_.end())
    return declared->second;
  return source.config().type == "sparql" ? std::nullopt : std::optional(false);
}

bool Federation::leads_to_a_source(const std::string& address) const {
  const std::optional<Url> url = Url::parse(address);
  return url && std::ranges::any_of(sources_, [&](const auto& source) {
           const std::optional<Url> own = Url::parse(source->config().url);
           return own && url->is_under(*own);
         });
}

void Federation::forget_replies() { network_->replies.clear(); }

Source* Federation::find(std::string_view address) const {
  const std::optional<Url> url = Url::parse(std::string(address));
  for (const auto& source : sources_) {
    const SourceConfig& config = source->config();
    if (address.starts_with(kSourcePrefix) && address.substr(kSourcePrefix.size()) == config.name) return source.get();
    if (std::ranges::count(config.aliases, address) > 0) return source.get();
    if (!config.url.empty() && (address == config.url || address == source->address())) return source.get();
    const std::optional<Url> own = url ? Url::parse(config.url) : std::nullopt;
    if (own && own->text() == url->text()) return source.get();
  }
  return nullptr;
}

std::unique_ptr<Source> Federation::make_service(const std::string& address) const {
  if (address.starts_with(kSourcePrefix)) {
    std::vector<std::string_view> names;
    names.reserve(sources_.size());
    for (const auto& source : sources_) names.push_back(source->name());
    throw InputError(
        fmt::format("SERVICE <{}>: {}", address, unknown_name("source", address.substr(kSourcePrefix.size()), names)));
  }
  const std::optional<Url> url = Url::parse(address);
  if (!url) {
    throw SourceError(address,
                      fmt::format("SERVICE <{}> is no source of the catalog, nor an http or https address", address));
  }
  const RedirectPolicy is_allowed = [this](const Url& target) {
    if (settings_.allow_services.empty()) return other_services_ == OtherServices::Allow;
    return std::ranges::any_of(settings_.allow_services,
                               [&](const std::string& prefix) { return target.is_under(*Url::parse(prefix)); });
  };
  if (!is_allowed(*url)) {
    throw ServiceRefused(
        fmt::format("SERVICE <{}> is not allowed; add it to the catalog, or to 'allow_services'", url->shown()));
  }
  static std::atomic<uint64_t> services = 0;
  SourceConfig config{
      .name = url->shown(), .type = "sparql", .blank_scope = fmt::format("v{}x", ++services), .url = address};
  return make_endpoint_source(std::move(config), settings_, *network_, is_allowed);
}

}  // namespace weft::federation
