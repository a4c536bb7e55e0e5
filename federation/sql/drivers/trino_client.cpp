#include "federation/sql/drivers/trino_client.h"

#include <fmt/core.h>

#include "async/context.h"
#include "async/signal.h"
#include "federation/http/fault.h"
#include "federation/http/source_request.h"
#include "federation/secrets.h"

namespace weft::federation::sql {
namespace {

using Cause = DatabaseError::Cause;
using std::chrono::milliseconds;

constexpr std::string_view kForm =
    "trino://USER@HOST:PORT/CATALOG/SCHEMA, and may end in the options tls=true or ca_file=PATH";
constexpr int kMostAttempts = 5;
constexpr milliseconds kFirstPause{50};
constexpr size_t kMostPageBytes = size_t{512} << 20;

}  // namespace

TrinoClient::TrinoClient(const SourceConfig& config) : config_(config) {
  const ServerAddress server = server_address(config, kForm);
  if (!server.socket.empty()) throw InputError(fmt::format("the 'url' must look like {}", kForm));
  if (!server.password.empty() && !server.uses_tls) throw InputError("Trino takes a password only with tls=true");
  shown_ = server.shown;
  const bool is_ipv6 = server.host.find(':') != std::string::npos;
  config_.url = fmt::format("{}://{}:{}/v1/statement", server.uses_tls ? "https" : "http",
                            is_ipv6 ? "[" + server.host + "]" : server.host,
                            server.port != 0  ? server.port
                            : server.uses_tls ? 443
                                              : 8080);
  config_.user = server.password.empty() ? "" : server.user;
  config_.password = server.password;
  config_.ca_file = server.ca_file;
  const size_t slash = server.database.find('/');
  config_.headers = {{"X-Trino-User", server.user.empty() ? "weft" : server.user},
                     {"X-Trino-Source", "weft"},
                     {"X-Trino-Catalog", server.database.substr(0, slash)},
                     {"X-Trino-Time-Zone", "UTC"},
                     {"X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME"},  // Or times are cut to milliseconds.
                     {"Content-Type", "text/plain; charset=utf-8"}};
  if (slash != std::string::npos) config_.headers["X-Trino-Schema"] = server.database.substr(slash + 1);
  home_ = checked_address(config_);
}

TrinoPage TrinoClient::submit(const std::string& statement, const Patience& patience) {
  return exchange(home_.text(), statement, patience);
}

TrinoPage TrinoClient::next_page(const std::string& address, const Patience& patience) {
  return exchange(address, std::nullopt, patience);
}

void TrinoClient::cancel(const std::string& address) {
  try {
    HttpRequest request = request_for(address, {.request_timeout = kCancelWait});
    request.deletes = true;
    send(std::move(request), {}, {});
  } catch (const Error&) {
    return;
  }
}

// Asking for a page again gives the same page, and a statement that is sent twice only reads twice.
TrinoPage TrinoClient::exchange(const std::string& address, const std::optional<std::string>& statement,
                                const Patience& patience) {
  const Settings settings{.reply_limit = kMostPageBytes,
                          .request_timeout = patience.timeout.count() > 0 ? patience.timeout : std::chrono::hours(24)};
  const async::Clock::time_point start = async::Clock::now();
  milliseconds pause{0};
  for (int attempt = 1;; ++attempt) {
    HttpRequest request = request_for(address, settings);
    request.body = statement;
    Reply reply;
    try {
      reply = send(std::move(request), std::exchange(pause, kFirstPause * ((1 << attempt) - 1)), patience.stop);
    } catch (const HttpFailure& failure) {
      const Fault fault = fault_of(failure, settings);
      if (attempt == kMostAttempts || fault.kind() != Fault::Kind::Passing)
        throw DatabaseError(Cause::Other, fault.what());
      continue;
    }
    if (reply.head.status == 200) return read_trino_page(reply.body);
    if (!statement && (reply.head.status == 404 || reply.head.status == 410)) {
      throw DatabaseError(Cause::Other,
                          "has forgotten a statement, as it does when it restarts or when the answer is not read for "
                          "minutes; run the query again");
    }
    const Fault fault = fault_of(reply.head, without_secrets(reply.body, config_));
    const bool may_pass = fault.allows_retry(1);
    const std::optional<std::chrono::seconds> wait = reply.head.retry_after;
    // A long statement is worth the wait that the server asks for.
    if (may_pass && wait && async::Clock::now() + *wait < start + settings.request_timeout) {
      pause = *wait;
      attempt = 0;
    } else if (attempt == kMostAttempts || !may_pass) {
      throw DatabaseError(Cause::Other, fault.what());
    }
  }
}

HttpRequest TrinoClient::request_for(const std::string& address, const Settings& settings) const {
  const std::optional<Url> target = Url::parse(address);
  if (target && target->origin == home_.origin) return source_request(config_, home_, *target, settings);
  throw DatabaseError(
      Cause::Other, fmt::format("sends its results from {}; put that in its 'url', or have its proxy forward the host",
                                target ? target->origin : "an address that is not http or https"));
}

TrinoClient::Reply TrinoClient::send(HttpRequest request, milliseconds pause, const std::stop_token& stop) {
  std::call_once(started_, [&] { runtime_.emplace(async::make_thread_executor(1)); });
  Reply reply;
  async::wait(*runtime_, receive(std::move(request), reply, pause, {&*runtime_, stop}));
  return reply;
}

async::Task<> TrinoClient::receive(HttpRequest request, Reply& reply, milliseconds pause, async::Context context) {
  if (pause.count() > 0) co_await async::sleep_until(context, async::Clock::now() + pause);
  const std::unique_ptr<HttpReply> transfer = http_.send(std::move(request));
  reply.head = co_await transfer->head(context);
  reply.body = co_await read_body(*transfer, context);
}

}  // namespace weft::federation::sql
