#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "federation/endpoint/exact_doubles.h"
#include "federation/endpoint/profile.h"
#include "federation/endpoint/select.h"
#include "federation/network.h"
#include "federation/source.h"

namespace weft::federation {

/// Why one attempt failed. The message follows "source 'NAME' ", and gives cause and remedy.
class Fault : public Error {
 public:
  enum class Kind {
    Lasting,     // Asking again cannot help.
    Passing,     // It may.
    Throttled,   // It will, after the pause that the throttle now holds.
    TimedOut,    // The endpoint fell silent or gave up; asking for less may help.
    TooLarge,    // Only asking for less can help.
    Unreadable,  // The reply is no result document; another attempt, in JSON, may help.
  };
  Fault(Kind kind, const std::string& message) : Error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

/// Whether a redirect to this address may be followed.
using RedirectPolicy = std::function<bool(const Url&)>;

/// The SPARQL protocol for one source: one query, one attempt. It also keeps what the replies have shown of the engine.
class Endpoint {
 public:
  enum class Format { Fastest, IriTable, Json };

  /// The end of a reply that was a whole document.
  struct End {
    /// The last rows, which have not been pushed, so that a short reply is released only once it is known to be whole.
    rdf::Batch tail;
    uint64_t rows = 0;
    /// The endpoint said that it cut the reply at this many rows. None were read.
    std::optional<uint64_t> announced_cap;
  };

  Endpoint(const Source& source, Url url, Network& network, RedirectPolicy may_follow, size_t parallel_requests);

  /// Throws Fault.
  async::Task<End> attempt(const Select& select, Format format, Sink& sink, Caller caller);

  const Source& source() const { return source_; }
  /// Null unless the source's `changes` allows replies to be kept from one query to the next.
  ReplyCache* kept_replies() const { return kept_replies_; }
  size_t parallel_requests() const { return parallel_requests_; }
  /// Null until the catalog or a reply has told which engine this is.
  const Profile* known_profile() const { return profile_; }
  const Profile& profile() const;
  /// Has no effect once the engine is known.
  void identify(const Profile& profile);

  size_t block_keys() const { return std::min(profile().block_keys, block_keys_.load()); }
  void limit_block_keys(size_t keys);
  /// Notes a reply of this many rows. True if an earlier one was longer, so that no fixed row cap cut this one.
  bool has_sent_more_than(uint64_t rows);
  ExactDoubles& exact_doubles() { return exact_doubles_; }

 private:
  struct Opened {
    std::unique_ptr<HttpReply> reply;
    HttpHead head;
  };

  /// Notes a request that got nothing.
  bool has_been_silent_too_long(std::chrono::milliseconds request_timeout);
  async::Task<Opened> open(const std::string& query, Format format, Caller caller);
  async::Task<HttpRequest> prepare(const Url& target, const std::string& query, Format format, Caller caller);
  async::Task<> refuse(Opened& opened, Caller caller);
  async::Task<End> read_rows(Opened& opened, const Select& select, const SelectText& text, Sink& sink, Caller caller);

  const Source& source_;
  Url url_;
  HttpClient& client_;
  ReplyCache* kept_replies_;
  RedirectPolicy may_follow_;
  size_t parallel_requests_;
  std::shared_ptr<Throttle> throttle_;

  std::atomic<const Profile*> profile_;
  std::atomic<bool> takes_only_get_ = false;
  std::atomic<size_t> block_keys_ = SIZE_MAX;
  std::atomic<uint64_t> longest_reply_ = 0;
  /// When the requests began of which none has been answered; the epoch if the last one was.
  std::atomic<async::Clock::time_point> silent_since_{};
  ExactDoubles exact_doubles_;
};

}  // namespace weft::federation
