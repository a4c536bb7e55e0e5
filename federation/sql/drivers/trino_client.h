#pragma once

#include <memory>
#include <mutex>

#include "async/runtime.h"
#include "federation/http/client.h"
#include "federation/http/url.h"
#include "federation/settings.h"
#include "federation/sql/drivers/server_url.h"
#include "federation/sql/drivers/trino_page.h"

namespace weft::federation::sql {

/// Trino's client protocol (https://trino.io/docs/current/develop/client-protocol.html). Its calls block, and throw
/// DatabaseError or Cancelled. Safe from many threads.
class TrinoClient {
 public:
  /// Throws InputError for a bad url.
  explicit TrinoClient(const SourceConfig& config);

  const std::string& address() const { return shown_; }

  TrinoPage submit(const std::string& statement, const Patience& patience);
  /// `address` is the `next` of the page before.
  TrinoPage next_page(const std::string& address, const Patience& patience);
  /// Does not throw: a statement that nobody asks about ends after some minutes anyway.
  void cancel(const std::string& address);

 private:
  struct Reply {
    HttpHead head;
    std::string body;
  };

  TrinoPage exchange(const std::string& address, const std::optional<std::string>& statement, const Patience& patience);
  HttpRequest request_for(const std::string& address, const Settings& settings) const;
  Reply send(HttpRequest request, std::chrono::milliseconds pause, const std::stop_token& stop);
  async::Task<> receive(HttpRequest request, Reply& reply, std::chrono::milliseconds pause, async::Context context);

  SourceConfig config_;
  Url home_;
  std::string shown_;
  HttpClient http_;
  /// Its own, since the callers are threads that block.
  std::once_flag started_;
  std::optional<async::Runtime> runtime_;
};

}  // namespace weft::federation::sql
