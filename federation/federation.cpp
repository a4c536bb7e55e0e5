#include "federation/federation.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "federation/endpoint/endpoint_source.h"
#include "federation/file/memory_source.h"
#include "federation/source_kinds.h"
#include "federation/suggestion.h"
#include "federation/view/view.h"
#include "federation/view/view_source.h"

namespace weft::federation {
namespace {

constexpr std::string_view kSourcePrefix = "urn:source:";

rdf::Batch as_rows(const std::vector<view::Triple>& triples) {
  rdf::Batch rows = rdf::Batch::with_variables({"s", "p", "o"});
  for (const view::Triple& triple : triples) {
    for (size_t i = 0; i < triple.size(); ++i) rows.columns[i].push_back(triple[i]);
  }
  rows.rows = triples.size();
  return rows;
}

}  // namespace

Federation::Federation(const Catalog& catalog, OtherServices other_services)
    : catalog_(catalog),
      other_services_(other_services),
      network_(std::make_unique<Network>(catalog_.settings.cache_size)) {
  if (!catalog.ontology.empty()) schema_ = std::make_shared<view::RdfsSchema>(catalog.ontology);
  for (SourceConfig config : catalog.sources) {
    config.blank_scope = fmt::format("s{}x", sources_.size());
    Source* source = sources_.emplace_back(make_source(config)).get();
    if (!config.service_only) members_.push_back(source);
  }
  if (!schema_) return;
  const SourceConfig ontology{.name = "reasoning.ontology",
                              .type = "file",
                              .blank_scope = "o",
                              .paths = {catalog.ontology.begin(), catalog.ontology.end()}};
  members_.push_back(sources_.emplace_back(make_memory_source(ontology, {as_rows(schema_->closure())})).get());
}

Federation::~Federation() = default;

std::unique_ptr<Source> Federation::make_source(SourceConfig config) const {
  if (!config.service_only) config.ontology = catalog_.ontology;
  const auto own = catalog_.own_sources.find(config.name);
  if (own != catalog_.own_sources.end()) return with_view(own->second(std::move(config)));
  const SourceKind& kind = source_kind(config.type);
  return with_view(kind.make(std::move(config), catalog_.settings, *network_));
}

std::unique_ptr<Source> Federation::with_view(std::unique_ptr<Source> source) const {
  const SourceConfig& config = source->config();
  const auto seen = std::make_shared<view::View>();
  if (!config.ontology.empty()) seen->schema = schema_;
  if (!config.vocabulary.empty()) seen->vocabulary = std::make_shared<view::Vocabulary>(config.vocabulary);
  if ((!seen->schema && !seen->vocabulary) || source->adopt(seen)) return source;
  return std::make_unique<ViewSource>(std::move(source), seen);
}

Source& Federation::without_union(Source& source, const std::string& url) const {
  if (!source.config().union_default_graph && url == source.config().url) return source;
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Source>& made = without_union_[{source.name(), url}];
  if (made) return *made;
  SourceConfig config = *std::ranges::find(catalog_.sources, source.name(), &SourceConfig::name);
  config.blank_scope = source.config().blank_scope;
  // Replies are kept by scope, and those from another url must not be taken for them.
  if (url != config.url) config.blank_scope += fmt::format("u{}x", without_union_.size());
  config.union_default_graph = false;
  config.url = url;
  made = make_source(std::move(config));
  return *made;
}

bool Federation::leads_to_a_source(const std::string& address) const {
  const std::optional<Url> url = Url::parse(address);
  return url && std::ranges::any_of(sources_, [&](const auto& source) {
           const std::optional<Url> own = Url::parse(source->config().url);
           return own && url->origin == own->origin;
         });
}

void Federation::forget_replies() { network_->replies.clear(); }

Source* Federation::find(std::string_view address) const {
  const std::optional<Url> url = Url::parse(std::string(address));
  std::vector<Source*> at_that_url;
  for (const auto& source : sources_) {
    const SourceConfig& config = source->config();
    if (address.starts_with(kSourcePrefix) && address.substr(kSourcePrefix.size()) == config.name) return source.get();
    if (std::ranges::count(config.aliases, address) > 0) return source.get();
    const std::optional<Url> own = url ? Url::parse(config.url) : std::nullopt;
    if ((own && own->text() == url->text()) ||
        (!config.url.empty() && (address == config.url || address == source->address())))
      at_that_url.push_back(source.get());
  }
  // Of several, the one that shows the endpoint as it is.
  const auto rank = [](const Source* source) {
    return std::pair(!source->config().vocabulary.empty(), !source->config().service_only);
  };
  return at_that_url.empty() ? nullptr : *std::ranges::min_element(at_that_url, {}, rank);
}

bool Federation::allows_service(const Url& url) const {
  const std::vector<std::string>& prefixes = catalog_.settings.allow_services;
  if (prefixes.empty()) return other_services_ == OtherServices::Allow;
  return std::ranges::any_of(prefixes, [&](const std::string& prefix) { return url.is_under(*Url::parse(prefix)); });
}

std::unique_ptr<Source> Federation::make_service(const std::string& address, Access access) const {
  if (address.starts_with(kSourcePrefix)) {
    std::vector<std::string_view> names;
    names.reserve(sources_.size());
    for (const auto& source : sources_) names.push_back(source->name());
    throw InputError(
        fmt::format("SERVICE <{}>: {}", address, unknown_name("source", address.substr(kSourcePrefix.size()), names)));
  }
  const std::optional<Url> url = Url::parse(address);
  if (!url) {
    const std::string message =
        fmt::format("SERVICE <{}> is no source of the catalog, nor an http or https address", address);
    if (other_services_ == OtherServices::Refuse) throw ServiceRefused(message);
    throw SourceError(address, message);
  }
  if (!allows_service(*url)) {
    throw ServiceRefused(
        fmt::format("SERVICE <{}> is not allowed; add it to the catalog, or to 'allow_services'", url->shown()));
  }
  // Whether the grant applies is settled by the first address, and parameters could choose other graphs or queries.
  const auto evades_grant = [this, access, is_limited = leads_to_a_source(address)](const Url& target) {
    return access == Access::Granted && leads_to_a_source(target.text()) && (!is_limited || !target.query.empty());
  };
  if (evades_grant(*url)) {
    throw ServiceRefused(
        fmt::format("SERVICE <{}> is on the server of a source, to which a user with 'graphs' may send no parameters",
                    url->shown()));
  }
  const RedirectPolicy is_allowed = [this, evades_grant](const Url& target) {
    return allows_service(target) && !evades_grant(target);
  };
  static std::atomic<uint64_t> services = 0;
  SourceConfig config{
      .name = url->shown(), .type = "sparql", .blank_scope = fmt::format("v{}x", ++services), .url = address};
  return make_endpoint_source(std::move(config), catalog_.settings, *network_, is_allowed);
}

}  // namespace weft::federation
