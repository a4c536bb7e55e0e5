#include "mediator/server/authentication.h"

#include <openssl/sha.h>

#include <boost/algorithm/string/predicate.hpp>

#include "weft/error.h"

namespace weft::server {

// How far two digests agree tells nothing of how far their tokens do.
Authentication::Digest Authentication::digest_of(std::string_view token) {
  Digest digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data()) == nullptr) {
    throw Error("OpenSSL failed to compute SHA-256");
  }
  return digest;
}

Authentication::Authentication(const std::vector<User>& users) {
  for (const User& user : users) users_[digest_of(user.token)] = &user;
}

const User& Authentication::user_of(const Request& request) const {
  if (users_.empty()) return anyone_;
  const std::string header = request.header("authorization");
  const std::vector<std::string_view> words = items_of(header, ' ');
  if (words.size() != 2 || !boost::iequals(words[0], "Bearer")) {
    throw Refusal(401, "this server needs a token: send the header 'Authorization: Bearer TOKEN'",
                  {{"WWW-Authenticate", R"(Bearer realm="weft")"}});
  }
  if (const auto found = users_.find(digest_of(words[1])); found != users_.end()) return *found->second;
  throw Refusal(401, "the token belongs to no user of this server",
                {{"WWW-Authenticate", R"(Bearer realm="weft", error="invalid_token")"}});
}

}  // namespace weft::server
