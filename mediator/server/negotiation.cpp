#include "mediator/server/negotiation.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>

namespace weft::server {
namespace {

// Of two that the client likes equally, the earlier is sent.
constexpr std::array kForGraphs = {
    Representation{"text/turtle", Format::Turtle},         Representation{"application/n-triples", Format::NTriples},
    Representation{"application/rdf+xml", Format::RdfXml}, Representation{"application/n-quads", Format::NQuads},
    Representation{"application/trig", Format::TriG},      Representation{"text/n3", Format::Turtle},
    Representation{"text/plain", Format::NTriples},        Representation{"application/xml", Format::RdfXml},
};
constexpr std::array kForAll = {
    Representation{"application/sparql-results+json", Format::Json},
    Representation{"application/sparql-results+xml", Format::Xml},
    Representation{"text/tab-separated-values", Format::Tsv},
    Representation{"text/csv", Format::Csv},
    Representation{"application/json", Format::Json},
    Representation{"application/xml", Format::Xml},
    Representation{"text/xml", Format::Xml},
    Representation{"text/plain", Format::Table},
    Representation{"text/x-spreadsheet", Format::Spreadsheet},
};

struct Preference {
  double quality = 0;
  /// 1 for a match with everything, 2 with a whole type, and 3 with the value itself.
  int precision = 0;

  auto operator<=>(const Preference&) const = default;
};

int precision_of(std::string_view range, std::string_view value) {
  if (range == value) return 3;
  if (range == "*/*" || range == "*") return 1;
  return range.ends_with("/*") && value.starts_with(range.substr(0, range.size() - 1)) ? 2 : 0;
}

/// The most precise range decides (RFC 9110, section 12.5.1).
Preference preference_for(std::string_view value, std::string_view header_in_lower_case) {
  Preference found;
  for (const std::string_view item : items_of(header_in_lower_case, ',')) {
    const std::vector<std::string_view> parts = items_of(item, ';');
    const int precision = parts.empty() ? 0 : precision_of(parts.front(), value);
    if (precision <= found.precision) continue;
    found = {1, precision};
    for (const std::string_view part : parts) {
      if (part.starts_with("q=")) std::from_chars(part.data() + 2, part.data() + part.size(), found.quality);
    }
  }
  return found;
}

}  // namespace

std::string Representation::content_type() const {
  return std::string(media_type) + (media_type.starts_with("text/") ? "; charset=utf-8" : "");
}

double quality_of(std::string_view value, std::string_view accept_header) {
  return preference_for(value, boost::to_lower_copy(std::string(accept_header))).quality;
}

Representation negotiate(const Request& request, Results::Form form) {
  std::vector<Representation> offers(kForAll.begin(), kForAll.end());
  if (form == Results::Form::Graph) offers.insert(offers.begin(), kForGraphs.begin(), kForGraphs.end());
  const std::string accept = boost::to_lower_copy(request.header("accept"));
  if (accept.empty()) return offers.front();
  // The protocol's answer is a graph. A table is only for a client that names no syntax of RDF.
  const auto is_named = [&](const Representation& offer) {
    const Preference preference = preference_for(offer.media_type, accept);
    return preference.precision == 3 && preference.quality > 0 &&
           std::ranges::count(kForAll, offer.media_type, &Representation::media_type) == 0;
  };
  if (form == Results::Form::Graph && std::ranges::any_of(kForGraphs, is_named)) offers.resize(kForGraphs.size());

  std::vector<Preference> preferences;
  preferences.reserve(offers.size());
  for (const Representation& offer : offers) preferences.push_back(preference_for(offer.media_type, accept));
  const auto best = std::max_element(preferences.begin(), preferences.end());
  if (best->quality > 0) return offers[best - preferences.begin()];
  std::string message = "the Accept header allows none of the types that this answer has:";
  for (const Representation& offer : offers) message.append(" ").append(offer.media_type);
  throw Refusal(406, message);
}

}  // namespace weft::server
