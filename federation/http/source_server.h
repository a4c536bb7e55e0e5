#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "federation/http/fault.h"
#include "federation/network.h"
#include "federation/source.h"

namespace weft::federation {

/// Whether a redirect to this address may be followed.
using RedirectPolicy = std::function<bool(const Url&)>;

/// The server of one source, whatever its protocol: its pace, its credentials, where it redirects to, and what its
/// failures mean. Safe from many threads.
class SourceServer {
 public:
  struct Question {
    Url target;
    /// Encoded. It is posted, unless the server takes only GET. Without one, the request is a GET.
    std::string form;
    std::string accept;
    size_t size_limit = SIZE_MAX;
  };
  struct Opened {
    std::unique_ptr<HttpReply> reply;
    HttpHead head;
    Url url;  // After redirects.
  };
  /// Where a query looks for replies before it asks. `cache` may be null.
  struct Memory {
    ReplyCache* cache;
    std::chrono::milliseconds tolerated_age;
  };

  /// `config` must outlive it. Credentials go only to the origin of `home`.
  SourceServer(const SourceConfig& config, Url home, Network& network, RedirectPolicy may_follow,
               size_t parallel_requests);

  const Url& home() const { return home_; }
  size_t parallel_requests() const { return std::max<size_t>(parallel_requests_, 1); }
  /// That of all queries if the source's `changes` allows it, and else the caller's own.
  Memory memory_for(const Caller& caller) const;

  /// One attempt, up to the head of its reply, whatever the status. Throws Fault or HttpFailure.
  async::Task<Opened> open(Question question, Caller caller);
  /// Throws the Fault that the reply is, unless it is a success.
  async::Task<> require_success(Opened& opened, Caller caller);
  /// Takes note of a failure of `open`, or of reading its reply.
  Fault failed(const HttpFailure& failure, const Settings& settings);
  /// Takes note of a reply that was read to its end.
  void answered() { silent_since_ = async::Clock::time_point(); }

 private:
  async::Task<Opened> send(const Question& question, bool posts, bool uses_digest, Caller caller);
  async::Task<std::vector<Throttle::Permit>> await_turn(const Url& target, Caller caller);
  Throttle& host_throttle(const Url& url) const;
  void follow(const HttpHead& redirect, Question& question) const;
  bool asks_for_digest(const Opened& opened) const;

  const SourceConfig& config_;
  Url home_;
  Network& network_;
  RedirectPolicy may_follow_;
  size_t parallel_requests_;
  std::shared_ptr<Throttle> throttle_;

  std::atomic<bool> takes_only_get_ = false;
  std::atomic<bool> uses_digest_ = false;
  /// When the requests began of which none has been answered; the epoch if the last one was.
  std::atomic<async::Clock::time_point> silent_since_{};
  std::mutex mutex_;
  Url moved_home_;  // Where permanent redirects from `home_` lead.
};

}  // namespace weft::federation
