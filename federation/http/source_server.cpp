#include "federation/http/source_server.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "federation/http/source_request.h"
#include "federation/secrets.h"

namespace weft::federation {
namespace {

using async::Clock;
using async::Task;
using Kind = Fault::Kind;

constexpr int kMostRedirects = 5;
constexpr size_t kRefusalBytes = size_t{64} << 10;

bool is_permanent(long status) { return status == 301 || status == 308; }

bool is_redirect(const HttpHead& head) {
  const bool may_be = is_permanent(head.status) || head.status == 302 || head.status == 303 || head.status == 307;
  return may_be && !head.field("location").empty();
}

}  // namespace

SourceServer::SourceServer(const SourceConfig& config, Url home, Network& network, RedirectPolicy may_follow,
                           size_t parallel_requests)
    : config_(config),
      home_(std::move(home)),
      network_(network),
      may_follow_(std::move(may_follow)),
      parallel_requests_(parallel_requests),
      throttle_(std::make_shared<Throttle>(this->parallel_requests(), config.requests_per_second.value_or(0))),
      moved_home_(home_) {}

SourceServer::Memory SourceServer::memory_for(const Caller& caller) const {
  if (config_.tolerated_age.count() > 0 && network_.replies.has_room())
    return {&network_.replies, config_.tolerated_age};
  return {caller.replies, std::chrono::milliseconds::max()};
}

Task<SourceServer::Opened> SourceServer::open(Question question, Caller caller) {
  bool is_at_home = question.target.text() == home_.text();
  if (is_at_home) {
    const std::scoped_lock lock(mutex_);
    question.target = moved_home_;
  }
  for (int redirects = 0; redirects <= kMostRedirects;) {
    const bool posts = !question.form.empty() && !takes_only_get_;
    const bool uses_digest = uses_digest_;
    Opened opened = co_await send(question, posts, uses_digest, caller);
    const long status = opened.head.status;
    if (posts && (status == 405 || status == 501)) {
      takes_only_get_ = true;
    } else if (!uses_digest && asks_for_digest(opened)) {
      uses_digest_ = true;
    } else if (is_redirect(opened.head)) {
      follow(opened.head, question);
      ++redirects;
      is_at_home = is_at_home && is_permanent(status);
      const std::scoped_lock lock(mutex_);
      if (is_at_home) moved_home_ = question.target;
    } else {
      co_return opened;
    }
  }
  throw Fault(Kind::Lasting, "redirects without end; check its url");
}

Task<SourceServer::Opened> SourceServer::send(const Question& question, bool posts, bool uses_digest, Caller caller) {
  HttpRequest request = source_request(config_, home_, question.target, *caller.settings);
  if (posts) {
    request.body = question.form;
  } else if (!question.form.empty()) {
    request.url += (question.target.query.empty() ? "?" : "&") + question.form;
  }
  const auto is_accept = [](const std::string& header) { return boost::istarts_with(header, "accept:"); };
  if (std::ranges::none_of(request.headers, is_accept)) request.headers.push_back("Accept: " + question.accept);
  request.uses_digest = uses_digest;
  request.size_limit = std::min(request.size_limit, question.size_limit);
  request.permits = co_await await_turn(question.target, caller);
  ++caller.traffic->requests;
  Opened opened{.reply = network_.client.send(std::move(request)), .url = question.target};
  opened.head = co_await opened.reply->head(caller.context);
  co_return opened;
}

Task<std::vector<Throttle::Permit>> SourceServer::await_turn(const Url& target, Caller caller) {
  std::vector<Throttle*> throttles = {throttle_.get(), &host_throttle(target)};
  if (parallel_requests_ == 0) throttles.push_back(&network_.client.one_at_a_time());
  std::vector<Throttle::Permit> permits;
  for (Throttle* throttle : throttles) {
    if (throttle->paused_until() > Clock::now() + 4 * caller.settings->request_timeout) {
      throw Fault(Kind::Lasting, "has asked for a pause longer than four times 'request_timeout'; try again later");
    }
    Throttle::Permit permit = co_await throttle->acquire(caller.context);
    permits.push_back(std::move(permit));
  }
  co_return permits;
}

Throttle& SourceServer::host_throttle(const Url& url) const {
  const bool has_own_pace = config_.requests_per_second && url.origin == home_.origin;
  return network_.client.host_throttle(
      url.origin, url.is_local() || has_own_pace ? HttpClient::Pace::Free : HttpClient::Pace::Polite);
}

void SourceServer::follow(const HttpHead& redirect, Question& question) const {
  std::optional<Url> next = Url::parse(std::string(redirect.field("location")), &question.target);
  if (redirect.status == 303) question.form.clear();  // The answer is there, to be fetched as it is.
  if (next) {
    // The form is sent again, and the address may repeat it.
    const std::vector<FormField> sent = form_fields(question.form);
    take_fields(next->query, [&](const FormField& field) { return std::ranges::count(sent, field) > 0; });
  }
  if (!next || !may_follow_(*next)) {
    throw Fault(Kind::Lasting, fmt::format("redirects to {}, which is not allowed; see 'allow_services'",
                                           next ? next->shown() : "an address that is not http or https"));
  }
  question.target = std::move(*next);
}

bool SourceServer::asks_for_digest(const Opened& opened) const {
  return opened.head.status == 401 && !config_.user.empty() && opened.url.origin == home_.origin &&
         boost::icontains(opened.head.field("www-authenticate"), "digest ");
}

Task<> SourceServer::require_success(Opened& opened, Caller caller) {
  const HttpHead& head = opened.head;
  if (head.status == 200 || head.status == 203) co_return;
  if (head.retry_after) throttle_->pause_until(Clock::now() + *head.retry_after);
  if ((head.status == 401 || head.status == 403) && opened.url.origin != home_.origin) {
    throw Fault(Kind::Lasting, fmt::format("leads to {}, which answered with status {}; credentials go only to the "
                                           "origin of its 'url', so put that address there",
                                           opened.url.shown(), head.status));
  }
  std::string body;
  try {
    body = co_await read_body(*opened.reply, caller.context, kRefusalBytes);
  } catch (const HttpFailure&) {
    body.clear();  // The status tells enough.
  }
  const Fault fault = fault_of(head, without_secrets(body.substr(0, kRefusalBytes), config_));
  if (fault.kind() == Kind::Throttled) host_throttle(opened.url).overloaded();
  throw Fault(fault);
}

Fault SourceServer::failed(const HttpFailure& failure, const Settings& settings) {
  Fault fault = fault_of(failure, settings);
  if (failure.kind() != HttpFailure::Kind::Silent) return fault;
  // Each request is retried on its own, so without this many of them could wait their turn for one dead source.
  const Clock::time_point now = Clock::now();
  const Clock::time_point since = silent_since_;
  if (since == Clock::time_point() || now - since > 6 * settings.request_timeout)
    silent_since_ = now - settings.request_timeout;
  return now - silent_since_.load() > 3.5 * settings.request_timeout ? Fault(Kind::Lasting, fault.what()) : fault;
}

}  // namespace weft::federation
