#pragma once

#include "federation/fragments/page.h"
#include "federation/http/source_server.h"

namespace weft::federation::fragments {

/// Gets the pages of one source, each whole or not at all. Its tasks fail with `source.failure()`.
/// Safe from many threads.
class FragmentServer {
 public:
  FragmentServer(const Source& source, Url home, Network& network, size_t parallel_requests);

  size_t parallel_requests() const { return server_.parallel_requests(); }

  /// The one on the page that the source's `url` names. Its address is absolute.
  async::Task<SearchForm> form(Caller caller);
  /// Without its form. `next` is absolute. A page that this query has had is not fetched again.
  async::Task<Page> page(std::string address, Caller caller);
  /// The same, always from the server.
  async::Task<Page> download(std::string address, Caller caller);

 private:
  /// Throws Fault.
  async::Task<Page> attempt(const Url& target, Caller caller);

  const Source& source_;
  SourceServer server_;
  async::Semaphore finding_form_{1};
  std::optional<SearchForm> form_;
};

}  // namespace weft::federation::fragments
