#include "federation/http/source_request.h"

#include <fmt/core.h>

#include <algorithm>

namespace weft::federation {

using Kind = HttpFailure::Kind;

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
  for (const auto& [name, value] : config.headers) request.headers.push_back(fmt::format("{}: {}", name, value));
  return request;
}

std::string explain(const HttpFailure& failure, const Settings& settings) {
  const std::string_view detail = failure.what();
  switch (failure.kind()) {
    case Kind::Unreachable: return fmt::format("cannot be reached: {}; check its url, and that it is up", detail);
    case Kind::Untrusted:
      return fmt::format("gave no trusted TLS connection: {}; name a private authority in 'ca_file'", detail);
    case Kind::Broken: return fmt::format("broke off its reply: {}; try again, or see its log", detail);
    case Kind::Silent:
      return fmt::format("sent nothing for {:g} s; check that it is up, or raise 'request_timeout'",
                         std::chrono::duration<double>(settings.request_timeout).count());
    case Kind::TooLarge: return "sent more in one reply than 'reply_limit' allows, or than a page may hold";
    case Kind::NoRoom: break;
  }
  return fmt::format("sends faster than the answer is read, and {}", detail);
}

std::string explain_status(long status) {
  const char* remedy = status == 401 || status == 403   ? "check its 'user' and 'password', or its 'headers'"
                       : status == 429 || status == 503 ? "it is busy, so try later"
                       : status >= 500                  ? "see its log"
                                                        : "check its url";
  return fmt::format("answered with status {}; {}", status, remedy);
}

bool may_pass(const HttpFailure& failure) {
  return failure.kind() == Kind::Unreachable || failure.kind() == Kind::Broken;
}

}  // namespace weft::federation
