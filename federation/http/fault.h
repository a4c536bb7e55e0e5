#pragma once

#include <string>

#include "federation/http/client.h"
#include "federation/settings.h"

namespace weft::federation {

/// Why one attempt failed. The message follows "source 'NAME' ", and gives cause and remedy.
class Fault : public Error {
 public:
  enum class Kind {
    Lasting,     // Asking again cannot help.
    Passing,     // It may.
    Throttled,   // It will, after the pause that the throttle now holds.
    TimedOut,    // The server fell silent or gave up; asking for less may help.
    TooLarge,    // Only asking for less can help.
    Unreadable,  // The reply is no whole document; another attempt may help.
  };
  Fault(Kind kind, const std::string& message) : Error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

  /// Whether the same request may be sent again after so many attempts.
  bool allows_retry(int attempts) const;

 private:
  Kind kind_;
};

Fault fault_of(const HttpFailure& failure, const Settings& settings);
/// For a reply that is no success. The message quotes `body`, which must hold no secret.
Fault fault_of(const HttpHead& head, const std::string& body);
/// For a reply that stops being a document at these bytes, if they say that the engine ran out of time.
std::optional<Fault> time_out_in(std::string_view bytes);

/// When to try again after so many attempts.
async::Clock::time_point after_back_off(int attempts);

}  // namespace weft::federation
