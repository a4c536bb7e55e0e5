#include "federation/access/server_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "federation/access/grant.h"
#include "federation/http/url.h"
#include "federation/quantities.h"
#include "federation/suggestion.h"
#include "weft/error.h"

namespace weft::federation {
namespace {

using Text = std::string_view;

constexpr size_t kMostConnections = 100'000;
/// Longer ones would overflow the clock.
constexpr std::chrono::milliseconds kLongestWait = std::chrono::hours(24 * 365);

/// Spelled as a browser sends them.
std::vector<std::string> origins(Text list) {
  std::vector<std::string> items;
  boost::split(items, list, [](char c) { return c == ','; });
  std::erase(items, "");
  for (std::string& item : items) {
    boost::trim(item);
    if (item == "*") continue;
    const std::optional<Url> url = Url::parse(item);
    if (!url || url->path.size() > 1 || url->host.find('*') != std::string::npos) {
      throw InputError(fmt::format("expected \"*\" or an origin such as https://app.example, not '{}'", item));
    }
    item = url->origin;
  }
  return items;
}

std::chrono::milliseconds wait(Text value) { return std::min(parse_duration(value), kLongestWait); }

struct Key {
  Text name;
  void (*set)(ServerSettings&, Text);
};

constexpr std::array kKeys = {
    Key{"listen", [](ServerSettings& s, Text v) { s.listen = v; }},
    Key{"cors_origins", [](ServerSettings& s, Text v) { s.cors_origins = origins(v); }},
    Key{"max_queries", [](ServerSettings& s, Text v) { s.max_queries = parse_count(v, 1); }},
    Key{"max_queued", [](ServerSettings& s, Text v) { s.max_queued = parse_count(v); }},
    Key{"max_connections", [](ServerSettings& s, Text v) { s.max_connections = parse_count(v, 1, kMostConnections); }},
    Key{"max_request_size", [](ServerSettings& s, Text v) { s.max_request_size = parse_size(v); }},
    Key{"client_timeout", [](ServerSettings& s, Text v) { s.client_timeout = wait(v); }},
    Key{"drain_timeout", [](ServerSettings& s, Text v) { s.drain_timeout = wait(v); }},
    Key{"users",
        [](ServerSettings&, Text) { throw InputError("declare each in the catalog, as [server.users.NAME]"); }},
};

}  // namespace

void set_server_key(ServerSettings& server, Text key, Text value) {
  const auto* known = std::ranges::find(kKeys, key, &Key::name);
  if (known == kKeys.end()) {
    std::array<Text, kKeys.size()> names;
    std::ranges::transform(kKeys, names.begin(), &Key::name);
    throw InputError(unknown_name("server key", key, names));
  }
  try {
    known->set(server, value);
  } catch (const InputError& error) {
    throw InputError(fmt::format("key '{}': {}", key, error.what()));
  }
}

void check_user(const User& user) {
  if (user.token.empty() || !std::ranges::all_of(user.token, [](char c) { return c > ' ' && c < 0x7f; })) {
    throw InputError(fmt::format("user '{}' needs a 'token' of visible ASCII characters, with no space", user.name));
  }
  if (user.graphs) const Grant checked(*user.graphs);
}

}  // namespace weft::federation
