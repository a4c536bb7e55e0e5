#pragma once

#include "federation/sql/driver.h"

namespace weft::federation::sql {

/// How long rows that have arrived wait for more.
inline constexpr std::chrono::milliseconds kLinger{20};
/// How long a server is given to take a request to cancel.
inline constexpr std::chrono::milliseconds kCancelWait{500};

/// Waits for a socket, a deadline or a stop.
class SocketWaiter {
 public:
  SocketWaiter();
  SocketWaiter(const SocketWaiter&) = delete;
  ~SocketWaiter();

  /// Whether the socket became ready in time. Throws Cancelled on a stop.
  bool wait(int socket, short events, std::chrono::steady_clock::time_point deadline,
            const std::stop_token& stop) const;

 private:
  int wake_;
};

}  // namespace weft::federation::sql
