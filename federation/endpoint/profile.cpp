#include "federation/endpoint/profile.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>

namespace weft::federation {
namespace {

// No block size is a round number, for a reply with a round number of rows costs a request to check it.
constexpr std::array kProfiles = {
    Profile{.name = "generic"},
    Profile{.name = "virtuoso",
            .server = "virtuoso",
            .block_keys = 997,
            .prefers_xml = true,
            .prefers_turtle = true,
            .prefers_predicate_lists = true,
            .standard_expressions = false,
            .matches_terms = false,
            .intersects_lists = false,
            .repeats_triples = true,
            .invents_empty_rows = true,
            .stops_unannounced_after = std::chrono::milliseconds(900),
            .cuts_doubles = true,
            .numeric_json_booleans = true,
            .misescapes_xml = true},
    Profile{.name = "weft", .server = "weft/", .tells_of_merged_graphs = true},
    Profile{.name = "blazegraph", .server = "wdqs", .block_keys = 251, .orders_by_code_point = false},
    Profile{.name = "fuseki", .server = "apache jena fuseki", .block_keys = 997},
    Profile{.name = "graphdb", .server = "graphdb"},
    Profile{.name = "oxigraph", .server = "oxigraph", .block_keys = 997},
    Profile{.name = "qlever", .server = "qlever", .block_keys = 4999, .orders_by_code_point = false},
};

template <class Test>
const Profile* find_profile(const Test& test) {
  const auto* found = std::ranges::find_if(kProfiles, test);
  return found == kProfiles.end() ? nullptr : found;
}

}  // namespace

std::span<const Profile> profiles() { return kProfiles; }
const Profile& generic_profile() { return kProfiles[0]; }
const Profile& virtuoso_profile() { return kProfiles[1]; }

const Profile* profile_named(std::string_view name) {
  return find_profile([&](const Profile& profile) { return profile.name == name; });
}

const Profile* profile_of_server(std::string_view server_header) {
  return find_profile([&](const Profile& profile) {
    return !profile.server.empty() && boost::istarts_with(server_header, profile.server);
  });
}

}  // namespace weft::federation
