#include "federation/sql/drivers/socket_waiter.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <climits>

namespace weft::federation::sql {

using Clock = std::chrono::steady_clock;

SocketWaiter::SocketWaiter() : wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (wake_ < 0)
    throw DatabaseError(DatabaseError::Cause::Other, "cannot be reached: " + std::generic_category().message(errno));
}

SocketWaiter::~SocketWaiter() { close(wake_); }

bool SocketWaiter::wait(int socket, short events, Clock::time_point deadline, const std::stop_token& stop) const {
  const std::stop_callback on_stop(stop, [this] { eventfd_write(wake_, 1); });
  std::array<pollfd, 2> waited = {{{socket, events, 0}, {wake_, POLLIN, 0}}};
  while (!stop.stop_requested()) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) return false;
    if (poll(waited.data(), waited.size(), static_cast<int>(std::min<int64_t>(left, INT_MAX))) <= 0) continue;
    if (waited[0].revents != 0) return true;
    eventfd_t wakes = 0;  // Perhaps left by an earlier query, which stopped as its wait ended.
    eventfd_read(wake_, &wakes);
  }
  throw Cancelled();
}

}  // namespace weft::federation::sql
