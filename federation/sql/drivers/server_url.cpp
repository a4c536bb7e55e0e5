#include "federation/sql/drivers/server_url.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <sstream>

#include "federation/sql/iri_safe.h"
#include "weft/error.h"

namespace weft::federation::sql {
namespace {

/// False for one that is unknown.
bool read_options(const std::string& query, const std::filesystem::path& directory, ServerAddress& address) {
  std::istringstream options(query);
  for (std::string option; std::getline(options, option, '&');) {
    const auto path = [&] { return directory / unescape(option.substr(option.find('=') + 1), '%'); };
    if (option.starts_with("socket=")) {
      address.socket = path();
    } else if (option.starts_with("ca_file=")) {
      address.ca_file = path();
    } else if (option != "tls=true") {
      return false;
    }
    address.uses_tls |= !option.starts_with("socket=");
  }
  return true;
}

}  // namespace

ServerAddress server_address(const SourceConfig& config, std::string_view form) {
  const auto fail = [&] {
    throw InputError(fmt::format("the 'url' must look like {}; a password is best given as 'password'", form));
  };
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  if (curl_url_set(url.get(), CURLUPART_URL, config.url.c_str(), CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK) fail();
  const auto part = [&](CURLUPart which, unsigned flags = CURLU_URLDECODE) {
    char* found = nullptr;
    curl_url_get(url.get(), which, &found, flags);
    const std::unique_ptr<char, void (*)(void*)> owner(found, curl_free);
    return std::string(found != nullptr ? found : "");
  };
  // An @ that is not encoded would put a part of the password where it is shown.
  const std::string path = part(CURLUPART_PATH);
  if (path.size() < 2 || path.find('@') != std::string::npos || std::ranges::count(config.url, '@') > 1) fail();
  const std::string host = part(CURLUPART_HOST);
  const std::string port = part(CURLUPART_PORT, 0);
  ServerAddress address{.host = host.starts_with('[') ? host.substr(1, host.size() - 2) : host,
                        .database = path.substr(1),
                        .user = config.user.empty() ? part(CURLUPART_USER) : config.user,
                        .password = config.password.empty() ? part(CURLUPART_PASSWORD) : config.password,
                        .port = port.empty() ? 0 : static_cast<unsigned>(std::stoul(port))};
  if (!read_options(part(CURLUPART_QUERY, 0), config.directory, address)) fail();
  address.shown = fmt::format("{}://{}{}{}{}{}{}", part(CURLUPART_SCHEME, 0), address.user,
                              address.user.empty() ? "" : "@", host, port.empty() ? "" : ":", port, path);
  return address;
}

}  // namespace weft::federation::sql
