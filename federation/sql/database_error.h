#pragma once

#include <chrono>
#include <stop_token>
#include <string>

#include "weft/error.h"

/// How a call to a database fails, and when it gives up.
namespace weft::federation::sql {

/// Its message continues the sentence "source 'NAME' ...".
class DatabaseError : public Error {
 public:
  enum class Cause : uint8_t {
    Statement,     // It is wrong, or names what does not exist.
    Disconnected,  // Another connection may work.
    Other,
  };

  DatabaseError(Cause cause, const std::string& message) : Error(message), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// From the messages of a client library.
DatabaseError unreachable(std::string_view message);
DatabaseError broken_off(std::string_view message);
/// `found` is, for example, "a BLOB".
DatabaseError bad_value(std::string_view column, std::string_view found);
std::string first_line(std::string_view message);

/// When a call that blocks gives up: with Cancelled on a stop, and with `timed_out()` after a silence.
struct Patience {
  std::stop_token stop;
  std::chrono::milliseconds timeout{0};  // 0 for none.

  std::chrono::steady_clock::time_point deadline() const;
  DatabaseError timed_out() const;
};

/// How long rows that have arrived wait for more.
inline constexpr std::chrono::milliseconds kLinger{20};
/// How long a server is given to take a request to cancel.
inline constexpr std::chrono::milliseconds kCancelWait{500};

}  // namespace weft::federation::sql
