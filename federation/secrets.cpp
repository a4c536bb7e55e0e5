#include "federation/secrets.h"

#include <openssl/evp.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>

#include "federation/http/url.h"

namespace weft::federation {
namespace {

std::string base64(const std::string& text) {
  std::string encoded(4 * (text.size() / 3 + 1) + 1, '\0');
  encoded.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(encoded.data()),
                                 reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size())));
  return encoded;
}

}  // namespace

std::string without_secrets(std::string text, const SourceConfig& config) {
  const auto hide = [&](const std::string& secret) {
    if (!secret.empty()) boost::replace_all(text, secret, "***");
  };
  if (!config.password.empty()) hide(base64(config.user + ":" + config.password));
  hide(config.password);
  for (const auto& [name, value] : config.headers) {
    hide(value);
    // A server may quote a token without the "Bearer" before it, or one cookie of several.
    std::vector<std::string> words;
    boost::split(words, value, boost::is_any_of(" ;,="));
    for (const std::string& word : words) {
      if (word.size() >= 4 && word != "Bearer" && word != "Basic") hide(word);
    }
  }
  if (const auto url = Url::parse(config.url)) {
    for (const std::string& value : url->private_values()) {
      hide(value);
      hide(form_decoded(value));
    }
  }
  return text;
}

}  // namespace weft::federation
