#include "federation/sql/database_error.h"

#include <fmt/core.h>

namespace weft::federation::sql {

std::string first_line(std::string_view message) { return std::string(message.substr(0, message.find('\n'))); }

DatabaseError unreachable(std::string_view message) {
  return {
      DatabaseError::Cause::Other,
      fmt::format("cannot be reached: {}; check that it is up, and its 'url' and credentials", first_line(message))};
}

DatabaseError broken_off(std::string_view message) {
  return {DatabaseError::Cause::Disconnected, fmt::format("broke off: {}; check that it is up", first_line(message))};
}

DatabaseError bad_value(std::string_view column, std::string_view found) {
  return {
      DatabaseError::Cause::Other,
      fmt::format("holds {} in its column {}; mend the row, or convert the value in an rr:sqlQuery", found, column)};
}

std::chrono::steady_clock::time_point Patience::deadline() const {
  using Clock = std::chrono::steady_clock;
  return timeout.count() == 0 ? Clock::time_point::max() : Clock::now() + timeout;
}

DatabaseError Patience::timed_out() const {
  return {DatabaseError::Cause::Other,
          fmt::format("sent nothing for {} s; check that it is up and not locked, or raise 'request_timeout'",
                      std::chrono::duration<double>(timeout).count())};
}

}  // namespace weft::federation::sql
