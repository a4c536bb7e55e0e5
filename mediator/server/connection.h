#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>

#include "mediator/server/http.h"
#include "weft/server_settings.h"

namespace weft::server {

/// How long a request that will not be read is drained. Closing at once would reset the connection, and lose the
/// response.
inline constexpr std::chrono::seconds kLinger{2};

/// HTTP/1.1 with one client, on that client's own thread. Every wait has a deadline, and what sends throws ClientLost.
class Connection {
 public:
  /// Idle is between two requests. The listener may then make it Evicted, and end it to make room.
  enum class Activity { Busy, Idle, Evicted };

  struct Socket {
    int descriptor = -1;
    std::string peer;
    /// Becomes readable once the server wants no further requests.
    int draining = -1;
    /// The client has hung up, or the server will wait no longer.
    std::stop_token stop;
    std::atomic<Activity>* activity = nullptr;
  };

  /// It does not close the socket.
  Connection(Socket socket, const ServerSettings& settings);
  ~Connection();

  const Socket& socket() const;
  /// All but its body; nothing once the connection has ended. This and `read_body` throw Refusal for a request that is
  /// malformed, too large or too slow.
  std::optional<Request> next_request();
  /// If a request has a body that is not read, its response ends the connection.
  std::string read_body();
  bool has_client_left() const;

  /// For the next response.
  void add_header(std::string name, std::string value);
  /// Past it, this response waits for the client no longer, and what sends throws Refusal.
  void set_deadline(std::chrono::steady_clock::time_point deadline);
  void respond(int status, std::string_view content_type, std::string_view body);
  /// Sends one more piece of a response with status 200. If the last piece never comes, the connection is broken.
  void stream(std::string_view content_type, std::string_view piece, bool is_last);
  bool has_begun_response() const;

 private:
  class Exchange;
  std::unique_ptr<Exchange> exchange_;
};

}  // namespace weft::server
