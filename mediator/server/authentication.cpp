#include "mediator/server/authentication.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <boost/algorithm/string/predicate.hpp>

#include "weft/error.h"

namespace weft::server {

// Digests are all equally long, so comparing them does not give away a token's length.
Authentication::Digest Authentication::digest_of(std::string_view token) {
  Digest digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data()) == nullptr) {
    throw Error("OpenSSL failed to compute SHA-256");
  }
  return digest;
}

Authentication::Authentication(const std::vector<User>& users) : users_(users) {
  for (const User& user : users) digests_.push_back(digest_of(user.token));
}

const User& Authentication::user_of(const Request& request) const {
  if (users_.empty()) return anyone_;
  const std::string header = request.header("authorization");
  const std::vector<std::string_view> words = items_of(header, ' ');
  if (words.size() != 2 || !boost::iequals(words[0], "Bearer")) {
    throw Refusal(401, "this server needs a token: send the header 'Authorization: Bearer TOKEN'",
                  {{"WWW-Authenticate", R"(Bearer realm="weft")"}});
  }
  const Digest given = digest_of(words[1]);
  const User* found = nullptr;
  for (size_t i = 0; i < users_.size(); ++i) {
    if (CRYPTO_memcmp(given.data(), digests_[i].data(), given.size()) == 0) found = &users_[i];
  }
  if (found != nullptr) return *found;
  throw Refusal(401, "the token belongs to no user of this server",
                {{"WWW-Authenticate", R"(Bearer realm="weft", error="invalid_token")"}});
}

}  // namespace weft::server
