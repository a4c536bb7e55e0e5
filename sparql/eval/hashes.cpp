#include <fmt/core.h>
#include <openssl/evp.h>

#include <array>

#include "sparql/eval/functions.h"
#include "weft/error.h"

namespace weft::sparql::eval {
namespace {

Term digest(const EVP_MD* algorithm, Term value, Frame& frame) {
  if (!is_plain_string(value)) return {};
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  if (EVP_Digest(value.text().data(), value.text().size(), bytes.data(), &size, algorithm, nullptr) != 1) {
    throw Error(fmt::format("OpenSSL failed to compute {}", EVP_MD_get0_name(algorithm)));
  }
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string& out = frame.cleared_scratch();
  for (const unsigned char byte : std::span(bytes).first(size)) out.append({kHex[byte >> 4], kHex[byte & 15]});
  return frame.arena.string(out);
}

NodePtr make_hash(Nodes& arguments, const char* name) {
  const std::shared_ptr<EVP_MD> algorithm(EVP_MD_fetch(nullptr, name, nullptr), EVP_MD_free);
  if (!algorithm) throw Error(fmt::format("this system's OpenSSL does not offer {}", name));
  return make_strict(arguments,
                     [algorithm](Arguments in, Frame& frame) { return digest(algorithm.get(), in[0], frame); });
}

}  // namespace

NodePtr compile_hash(Function function, Nodes& arguments) {
  switch (function) {
    case Function::Md5: return make_hash(arguments, "MD5");
    case Function::Sha1: return make_hash(arguments, "SHA1");
    case Function::Sha256: return make_hash(arguments, "SHA256");
    case Function::Sha384: return make_hash(arguments, "SHA384");
    case Function::Sha512: return make_hash(arguments, "SHA512");
    default: return nullptr;
  }
}

}  // namespace weft::sparql::eval
