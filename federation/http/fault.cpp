#include "federation/http/fault.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim_all.hpp>
#include <random>

namespace weft::federation {
namespace {

using Kind = Fault::Kind;

constexpr size_t kQuotedBytes = 300;
constexpr std::string_view kGaveUp = "it gave up on the query, so narrow the query or raise the endpoint's time limit";

/// As Blazegraph, QLever and Fuseki do.
bool speaks_of_time_out(std::string_view text) {
  return std::ranges::any_of(std::array{"TimeoutException", "timed out", "due to timeout"},
                             [&](const char* words) { return text.find(words) != std::string_view::npos; });
}

}  // namespace

bool Fault::allows_retry(int attempts) const {
  switch (kind_) {
    case Kind::Lasting:
    case Kind::TooLarge: return false;
    case Kind::Throttled: return attempts < 8;
    case Kind::Passing: return attempts < 4;
    case Kind::TimedOut:
    case Kind::Unreadable: break;
  }
  return attempts < 2;
}

Fault fault_of(const HttpFailure& failure, const Settings& settings) {
  using Cause = HttpFailure::Kind;
  const auto fault = [&](Kind kind, std::string_view what, std::string_view remedy) {
    return Fault(kind, fmt::format("{}: {}; {}", what, failure.what(), remedy));
  };
  switch (failure.kind()) {
    case Cause::Unreachable: return fault(Kind::Passing, "cannot be reached", "check its url, and that it is up");
    case Cause::Proxy:
      return fault(Kind::Lasting, "cannot be reached through its proxy",
                   "check its 'proxy', or https_proxy and its kin");
    case Cause::Handshake:
      return fault(Kind::Passing, "gave no TLS connection",
                   "check whether it speaks http://, or needs a 'client_certificate'");
    case Cause::Untrusted:
      return fault(Kind::Lasting, "gave no trusted TLS connection",
                   "if a private authority signed its certificate, name that in 'ca_file'");
    case Cause::OwnCertificate:
      return fault(Kind::Lasting, "cannot be shown its 'client_certificate'",
                   "that and 'client_key' must be PEM, and not encrypted");
    case Cause::Broken: return fault(Kind::Passing, "broke off its reply", "try again, or see its log");
    case Cause::Silent:
      return {Kind::TimedOut, fmt::format("sent nothing for {:g} s; check that it is up, or raise 'request_timeout'",
                                          std::chrono::duration<double>(settings.request_timeout).count())};
    case Cause::TooLarge:
      return {Kind::Lasting,
              fmt::format("sent more than {} in one reply; narrow the query, or see 'reply_limit'", failure.what())};
    case Cause::NoRoom: break;
  }
  return {Kind::Lasting, fmt::format("sends faster than the answer is read, and {}", failure.what())};
}

Fault fault_of(const HttpHead& head, const std::string& body) {
  const long status = head.status;
  // Virtuoso goes on with the query, which may hold any words.
  const std::string words =
      boost::trim_all_copy(boost::replace_all_copy(body.substr(0, body.find("SPARQL query:")), "\n", " "));
  const auto says = [&](std::string_view text) { return words.find(text) != std::string::npos; };
  const auto fault = [&](Kind kind, std::string_view remedy) {
    const bool is_readable = status >= 400 && !words.empty() && !words.starts_with('<');
    return Fault(kind, fmt::format("answered with status {}{}; {}", status,
                                   is_readable ? fmt::format(" ({})", words.substr(0, kQuotedBytes)) : "", remedy));
  };
  if (status == 401 || status == 403) return fault(Kind::Lasting, "check its 'user' and 'password', or its 'headers'");
  if (status == 407) return fault(Kind::Lasting, "check the user and password in its 'proxy'");
  if (status == 404 || status < 400) return fault(Kind::Lasting, "check its url");
  if (status == 413 || status == 414 || status == 431 || says("Too many arguments") || says("SQ200")) {
    return fault(Kind::TooLarge, "the request is too large for it, so shorten the query");
  }
  // QLever answers a time-out with 429, and Fuseki with 503.
  const bool may_have_given_up = (status == 429 || status >= 500) && !head.retry_after;
  if (status == 408 || status == 504 || (may_have_given_up && speaks_of_time_out(words)))
    return fault(Kind::TimedOut, kGaveUp);
  if (status == 429 || status == 503) {
    return fault(Kind::Throttled, "it is busy, so try later, or lower its 'requests_per_second'");
  }
  if (status >= 500) return fault(Kind::Passing, "see its log");
  return fault(Kind::Lasting, "`weft explain` shows the request that it refused");
}

std::optional<Fault> time_out_in(std::string_view bytes) {
  if (!speaks_of_time_out(bytes)) return std::nullopt;
  return Fault(Kind::TimedOut, fmt::format("broke off its reply with a time-out; {}", kGaveUp));
}

async::Clock::time_point after_back_off(int attempts) {
  thread_local std::minstd_rand random(std::random_device{}());
  const double milliseconds = (25 << attempts) * std::uniform_real_distribution(0.5, 1.0)(random);
  return async::Clock::now() + std::chrono::milliseconds(static_cast<int64_t>(milliseconds));
}

}  // namespace weft::federation
