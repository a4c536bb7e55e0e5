#include "federation/http/source_request.h"

#include <fmt/core.h>

#include <algorithm>

namespace weft::federation {

Url checked_address(SourceConfig& config) {
  const auto fail = [&](std::string_view cause) {
    throw InputError(fmt::format("{}: source '{}' {}", config.declared_at, config.name, cause));
  };
  const std::optional<Url> url = Url::parse(config.url);
  if (!url) fail("needs a 'url' that begins with http:// or https://");
  for (const auto& [name, value] : config.headers) {
    const bool is_word = !name.empty() && name.find_first_of(" :;") == std::string::npos;
    if (is_word && std::ranges::none_of(name + value, [](unsigned char c) { return std::iscntrl(c) != 0; })) continue;
    fail("has a header with a line break, or with a name that is not one word");
  }
  if (config.user.empty()) config.user = url->user;
  if (config.password.empty()) config.password = url->password;
  return *url;
}

HttpRequest source_request(const SourceConfig& config, const Url& home, const Url& target, const Settings& settings) {
  HttpRequest request{.url = target.text(),
                      .ca_file = config.ca_file,
                      .proxy = config.proxy,
                      .silence_limit = settings.request_timeout,
                      .size_limit = settings.reply_limit};
  if (target.origin != home.origin) return request;
  request.user = config.user;
  request.password = config.password;
  request.client_certificate = config.client_certificate;
  request.client_key = config.client_key;
  for (const auto& [name, value] : config.headers) {
    // To libcurl, "Name:" means that the header is to be left out.
    request.headers.push_back(value.empty() ? name + ";" : fmt::format("{}: {}", name, value));
  }
  return request;
}

async::Task<std::string> read_body(HttpReply& reply, async::Context context, size_t enough_bytes) {
  std::string body;
  while (body.size() < enough_bytes) {
    const std::string bytes = co_await reply.read(context);
    if (bytes.empty()) break;
    body += bytes;
  }
  co_return body;
}

}  // namespace weft::federation
