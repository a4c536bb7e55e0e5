#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "mediator/server/http.h"
#include "weft/server_settings.h"

namespace weft::server {

/// HTTP/1.1 with one client, on that client's own thread. Every wait has a deadline, and what sends throws ClientLost.
class Connection {
 public:
  struct Socket {
    int descriptor = -1;
    std::string peer;
    /// Becomes readable once the server wants no further requests.
    int draining = -1;
    /// The client has hung up, or the server will wait no longer.
    std::stop_token stop;
  };

  /// It does not close the socket.
  Connection(Socket socket, const ServerSettings& settings);
  ~Connection();

  const Socket& socket() const;
  /// Nothing once the connection has ended. Throws Refusal for a request that is malformed, too large or too slow.
  std::optional<Request> next_request();

  /// For the next response.
  void add_header(std::string name, std::string value);
  void respond(int status, std::string_view content_type, std::string_view body);
  /// Sends one more piece of a response with status 200. If the last piece never comes, the connection is broken.
  void stream(std::string_view content_type, std::string_view piece, bool is_last);
  bool has_begun_response() const;

 private:
  class Exchange;
  std::unique_ptr<Exchange> exchange_;
};

}  // namespace weft::server
