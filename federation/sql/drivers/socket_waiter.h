#pragma once

#include "federation/sql/database_error.h"

namespace weft::federation::sql {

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
