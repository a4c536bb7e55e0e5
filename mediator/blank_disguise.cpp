#include "mediator/blank_disguise.h"

#include <fmt/format.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "weft/error.h"

namespace weft::mediator {

BlankDisguise::BlankDisguise() {
  if (RAND_bytes(key_.data(), static_cast<int>(key_.size())) != 1) throw Error("OpenSSL failed to make a random key");
}

rdf::Term BlankDisguise::disguised(rdf::Term node, rdf::Arena& arena) const {
  constexpr size_t kLabelBytes = 16;
  std::vector<unsigned char> keyed(key_.begin(), key_.end());
  keyed.insert(keyed.end(), node.text().begin(), node.text().end());
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (SHA256(keyed.data(), keyed.size(), digest.data()) == nullptr) throw Error("OpenSSL failed to compute SHA-256");
  return arena.blank("b", fmt::format("{:02x}", fmt::join(std::span(digest).first(kLabelBytes), "")));
}

void BlankDisguise::relabel(rdf::Batch& batch) const {
  if (!has_blank_node(batch)) return;
  rdf::Arena& arena = batch.new_arena();
  for (rdf::Column& column : batch.columns) {
    for (rdf::Term& term : column) term = term.is_blank() ? disguised(term, arena) : term;
  }
}

}  // namespace weft::mediator
