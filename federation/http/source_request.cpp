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

async::Task<std::vector<Throttle::Permit>> await_turn(HttpClient& client, Throttle& own, size_t parallel_requests,
                                                      const Url& target, const Settings& settings,
                                                      async::Context context) {
  std::vector<Throttle*> throttles = {&own, &client.host_throttle(target)};
  if (parallel_requests == 0) throttles.push_back(&client.one_at_a_time());
  std::vector<Throttle::Permit> permits;
  for (Throttle* throttle : throttles) {
    if (throttle->paused_until() > async::Clock::now() + 4 * settings.request_timeout)
      throw HttpFailure(Kind::Paused, "");
    Throttle::Permit permit = co_await throttle->acquire(context);
    permits.push_back(std::move(permit));
  }
  co_return permits;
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

std::string explain(const HttpFailure& failure, const Settings& settings) {
  const std::string_view detail = failure.what();
  switch (failure.kind()) {
    case Kind::Paused: return "has asked for a pause longer than four times 'request_timeout'; try again later";
    case Kind::Unreachable: return fmt::format("cannot be reached: {}; check its url, and that it is up", detail);
    case Kind::Untrusted:
      return fmt::format(
          "gave no trusted TLS connection: {}; if a private authority signed its certificate, name that in 'ca_file'",
          detail);
    case Kind::Broken: return fmt::format("broke off its reply: {}; try again, or see its log", detail);
    case Kind::Silent:
      return fmt::format("sent nothing for {:g} s; check that it is up, or raise 'request_timeout'",
                         std::chrono::duration<double>(settings.request_timeout).count());
    case Kind::TooLarge:
      return fmt::format("sent more than {} in one reply; narrow the query, or see 'reply_limit'", detail);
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
