#pragma once

#include <memory>
#include <mutex>

#include "federation/fragments/page.h"
#include "federation/http/url.h"
#include "federation/network.h"
#include "federation/source.h"

namespace weft::federation::fragments {

/// Gets the pages of one source, each whole or not at all. Its tasks fail with `source.failure()`.
/// Safe from many threads.
class FragmentServer {
 public:
  FragmentServer(const Source& source, Url home, Network& network, size_t parallel_requests);

  size_t parallel_requests() const { return std::max<size_t>(parallel_requests_, 1); }

  /// The one on the page that the source's `url` names. Its address is absolute.
  async::Task<SearchForm> form(Caller caller);
  /// Without its form. `next` is absolute. A page that this query has had is not fetched again.
  async::Task<Page> page(std::string address, Caller caller);
  /// The same, always from the server.
  async::Task<Page> download(std::string address, Caller caller);

 private:
  struct Attempt;

  async::Task<Attempt> attempt(const Url& target, Caller caller);
  async::Task<Page> receive(HttpReply& reply, const HttpHead& head, const Url& target, Caller caller);

  const Source& source_;
  Url home_;
  Network& network_;
  size_t parallel_requests_;
  std::shared_ptr<Throttle> throttle_;
  async::Semaphore finding_form_{1};
  std::optional<SearchForm> form_;
};

}  // namespace weft::federation::fragments
