#pragma once

#include <atomic>

#include "federation/endpoint/exact_doubles.h"
#include "federation/endpoint/profile.h"
#include "federation/endpoint/select.h"
#include "federation/endpoint/turtle_form.h"
#include "federation/http/source_server.h"

namespace weft::federation {

/// The SPARQL protocol for one source: one query, one attempt. It also keeps what the replies have shown of the engine.
class Endpoint {
 public:
  /// If a reply cannot be read, the next of these may help. Usual is the faster of XML and JSON.
  enum class Format { Turtle, Usual, Json };

  /// The end of a reply that was a whole document.
  struct End {
    /// The last rows, which have not been pushed, so that a short reply is released only once it is known to be whole.
    rdf::Batch tail;
    uint64_t rows = 0;
    /// The endpoint said that it cut the reply at this many rows. None were read.
    std::optional<uint64_t> announced_cap;
    /// The reply shows that nothing cut it.
    bool is_proven_whole = false;
    /// It took so long that a time limit may have cut it.
    bool may_have_stopped = false;
  };

  Endpoint(const Source& source, Url url, Network& network, RedirectPolicy may_follow, size_t parallel_requests);

  Format fastest_format(const Select& select) const;
  /// Throws Fault.
  async::Task<End> attempt(const Select& select, Format format, Sink& sink, Caller caller);

  const Source& source() const { return source_; }
  const SourceServer& server() const { return server_; }
  size_t parallel_requests() const { return server_.parallel_requests(); }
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
  /// `turtle` is null for the other formats.
  async::Task<End> read_rows(SourceServer::Opened& opened, const Select& sent, const SelectText& text,
                             TurtleForm* turtle, Sink& sink, Caller caller);

  const Source& source_;
  /// The parameters of the url that choose graphs, as a form. The protocol wants them beside the query.
  std::string dataset_;
  SourceServer server_;

  std::atomic<const Profile*> profile_;
  std::atomic<size_t> block_keys_ = SIZE_MAX;
  std::atomic<uint64_t> longest_reply_ = 0;
  std::atomic<bool> withholds_turtle_ = false;
  ExactDoubles exact_doubles_;
};

}  // namespace weft::federation
