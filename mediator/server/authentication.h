#pragma once

#include <array>
#include <map>

#include "mediator/server/http.h"
#include "weft/server_settings.h"

namespace weft::server {

/// Tells users by their bearer tokens, in a time that does not depend on how nearly a token is right.
class Authentication {
 public:
  /// The users must outlive it.
  explicit Authentication(const std::vector<User>& users);

  /// Where no users are declared, everyone is one without a name who may read all. Throws Refusal.
  const User& user_of(const Request& request) const;

 private:
  using Digest = std::array<unsigned char, 32>;
  static Digest digest_of(std::string_view token);

  std::map<Digest, const User*> users_;
  User anyone_;
};

}  // namespace weft::server
