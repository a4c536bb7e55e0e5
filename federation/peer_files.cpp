#include "federation/peer_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_set>

#include "federation/http/url.h"
#include "federation/small_graph.h"
#include "rdf/vocabulary.h"
#include "weft/error.h"

namespace weft::federation {
namespace {

using rdf::Term;

/// Today's, and that of files from before 2024.
constexpr std::array<std::string_view, 2> kHefquin = {"http://w3id.org/hefquin/feddesc#",
                                                      "http://www.example.org/se/liu/ida/hefquin/fd#"};
constexpr std::array<std::string_view, 3> kFedx = {"http://rdf4j.org/config/federation#", "http://fluidops.org/config#",
                                                   "http://www.fluidops.com/config/fedx#"};
constexpr std::string_view kEndpoint = "http://www.w3.org/ns/sparql-service-description#endpoint";

using Namespaces = std::span<const std::string_view>;

/// A protocol, or in older files the class of an interface, and the type of source that it is.
constexpr std::array<std::pair<std::string_view, const char*>, 6> kProtocols = {{{"SPARQLProtocol", "sparql"},
                                                                                 {"SPARQLEndpointInterface", "sparql"},
                                                                                 {"TPFProtocol", "tpf"},
                                                                                 {"TPFInterface", "tpf"},
                                                                                 {"brTPFProtocol", "brtpf"},
                                                                                 {"brTPFInterface", "brtpf"}}};

/// Empty for a term outside the namespaces.
std::string_view name_in(Namespaces namespaces, Term term) {
  for (const std::string_view prefix : namespaces) {
    if (term.is_iri() && term.text().starts_with(prefix)) return term.text().substr(prefix.size());
  }
  return {};
}

std::string text_of(Term term) { return term.is_bound() ? std::string(term.text()) : ""; }

class PeerFile {
 public:
  explicit PeerFile(const std::filesystem::path& file) : file_(file), graph_({file}) {}

  Catalog read() && {
    std::unordered_set<Term, rdf::TermHash> members;
    for (const rdf::Quad& triple : graph_.triples()) {
      const std::string_view said = name_in(kHefquin, triple.predicate);
      const bool is_hefquin = said == "serviceURI" || said == "interface";
      if ((!is_hefquin && name_in(kFedx, triple.predicate) != "store") || !members.insert(triple.subject).second)
        continue;
      member_ = triple.subject;
      source_ = {.declared_at = fmt::format("{}:{}", file_.string(), triple.line), .directory = file_.parent_path()};
      is_hefquin ? read_hefquin_member() : read_fedx_member();
      catalog_.sources.push_back(std::move(source_));
    }
    if (!members.empty()) return std::move(catalog_);
    throw InputError(
        fmt::format("{}: it has no fd:serviceURI of HeFQUIN and no fedx:store of FedX, so it names no "
                    "member; give a file of data with -s",
                    file_.string()));
  }

 private:
  Term value(Term subject, Namespaces namespaces, std::string_view name) const {
    for (const rdf::Quad& triple : graph_.about(subject)) {
      if (name_in(namespaces, triple.predicate) == name) return triple.object;
    }
    return {};
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: member '{}' {}", source_.declared_at, source_.name, cause));
  }

  std::string required(Term term, std::string_view property) const {
    if (!term.is_bound() || term.is_blank()) fail(fmt::format("has no {}", property));
    return text_of(term);
  }

  /// After the last part of its IRI, or else after its host.
  void give_name(const std::string& iri, const std::string& address) {
    const std::optional<Url> url = Url::parse(address);
    std::string stem = iri.substr(iri.find_last_of("/#:") + 1);
    if (stem.empty() || iri == address) stem = url ? url->host : "member";
    source_.name = catalog_.free_name(stem);
  }

  std::string own_iri() const { return member_.is_iri() ? text_of(member_) : ""; }

  void read_hefquin_member() {
    const Term interface = value(member_, kHefquin, "interface");
    for (const rdf::Quad& triple : graph_.about(member_)) {
      if (name_in(kHefquin, triple.predicate) == "serviceURI") source_.aliases.push_back(text_of(triple.object));
    }
    const bool is_named = !source_.aliases.empty() && source_.aliases[0].starts_with("urn:source:");
    give_name(is_named ? source_.aliases[0] : own_iri(), text_of(value(interface, kHefquin, "endpointAddress")));
    if (!interface.is_bound()) fail("has no fd:interface");

    Term protocol = value(interface, kHefquin, "supportedProtocol");
    const auto kind_of = [](Term term) {
      return std::ranges::find(kProtocols, name_in(kHefquin, term), [](const auto& entry) { return entry.first; });
    };
    const bool goes_by_class = !protocol.is_bound();
    for (const rdf::Quad& triple : graph_.about(interface)) {
      if (goes_by_class && triple.predicate == Term::iri(rdf::kRdfType) && kind_of(protocol) == kProtocols.end())
        protocol = triple.object;
    }
    const auto* known = kind_of(protocol);
    if (known == kProtocols.end()) {
      fail(fmt::format("is a <{}>, but weft reads only SPARQL endpoints, TPF and brTPF; take it out of the file",
                       required(protocol, "fd:supportedProtocol")));
    }
    source_.type = known->second;
    const std::string address = source_.type == "sparql" ? "endpointAddress" : "exampleFragmentAddress";
    source_.url = required(value(interface, kHefquin, address), "fd:" + address);
    read_credentials(interface);
    if (const Term terms = value(member_, kHefquin, "vocabularyMappingsFile"); terms.is_bound()) read_vocabulary(terms);
  }

  void read_vocabulary(Term name) {
    if (!name.is_literal()) fail("needs its fd:vocabularyMappingsFile in quotes, as a path");
    // HeFQUIN takes the path as it is written.
    for (const std::filesystem::path& path : {std::filesystem::path(name.text()), source_.directory / name.text()}) {
      if (std::error_code unknown; !exists(path, unknown)) continue;
      source_.vocabulary = path;
      return;
    }
    fail(fmt::format("has the vocabulary {}, which is neither in the working directory nor beside this file",
                     name.text()));
  }

  /// From the interface, or a security scheme that it names by any property.
  void read_credentials(Term interface) {
    for (const rdf::Quad& link : graph_.about(interface)) {
      std::vector<rdf::Quad> triples = graph_.about(link.object);
      triples.push_back(link);
      for (const rdf::Quad& triple : triples) {
        const std::string_view name = name_in(kHefquin, triple.predicate);
        if (name == "usernameEnv") source_.user = from_environment(triple.object);
        if (name == "passwordEnv") source_.password = from_environment(triple.object);
        if (name == "tokenEnv") source_.headers["Authorization"] = "Bearer " + from_environment(triple.object);
      }
    }
  }

  std::string from_environment(Term name) const {
    const char* text = std::getenv(text_of(name).c_str());
    if (text == nullptr) fail(fmt::format("needs the environment variable {}, which is not set", text_of(name)));
    return text;
  }

  void read_fedx_member() {
    const std::string store = text_of(value(member_, kFedx, "store"));
    const Term repository = value(member_, kFedx, "repositoryName");
    Term endpoint = graph_.object(member_, kEndpoint);
    if (!endpoint.is_bound()) endpoint = value(member_, kFedx, "SPARQLEndpoint");
    give_name(member_.is_iri() ? own_iri() : text_of(repository), text_of(endpoint));
    source_.type = "sparql";
    if (member_.is_iri()) source_.aliases = {own_iri()};
    if (store == "SPARQLEndpoint") {
      source_.url = required(endpoint, "sd:endpoint");
    } else if (store == "RemoteRepository") {
      const std::string server = required(value(member_, kFedx, "repositoryServer"), "fedx:repositoryServer");
      source_.url = fmt::format("{}{}repositories/{}", server, server.ends_with('/') ? "" : "/",
                                form_encoded(required(repository, "fedx:repositoryName")));
    } else {
      fail(fmt::format("is a {}, but weft reads only a SPARQLEndpoint or a RemoteRepository; serve it over HTTP",
                       store));
    }
  }

  const std::filesystem::path& file_;
  SmallGraph graph_;
  Catalog catalog_;
  /// The one that is being read.
  Term member_;
  SourceConfig source_;
};

}  // namespace

Catalog read_peer_file(const std::filesystem::path& file) { return PeerFile(file).read(); }

}  // namespace weft::federation
