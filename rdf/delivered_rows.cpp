#include "rdf/delivered_rows.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace weft::rdf {
namespace {

uint64_t mix(uint64_t seed, const void* bytes, size_t size) { return XXH3_64bits_withSeed(bytes, size, seed); }

uint64_t fingerprint(const Columns& columns, size_t row) {
  uint64_t hash = 0;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Term term = columns.at(row, i);
    const LexicalForm form(term);
    // The term's own hash brings in its type and language.
    hash = mix(hash + term.hash(), form.view().data(), form.view().size());
    if (term.type() == TermType::OtherLiteral) hash = mix(hash, term.datatype().data(), term.datatype().size());
  }
  return hash;
}

}  // namespace

void DeliveredRows::admit(Batch& batch) {
  if (size_ > kMostRows && to_skip_.empty()) return;
  const Columns columns(batch, variables_);
  Selection fresh;
  for (uint32_t row = 0; row < batch.rows; ++row) {
    const uint64_t hash = fingerprint(columns, row);
    if (const auto known = to_skip_.find(hash); known != to_skip_.end()) {
      if (--known->second == 0) to_skip_.erase(known);
      continue;
    }
    fingerprints_.push_back(hash);
    fresh.push_back(row);
  }
  batch.keep_rows(fresh);
  size_ += fresh.size();
  if (size_ > kMostRows) std::vector<uint64_t>().swap(fingerprints_);
}

bool DeliveredRows::restart() {
  if (size_ > kMostRows) return false;
  to_skip_.clear();
  for (const uint64_t hash : fingerprints_) ++to_skip_[hash];
  return true;
}

}  // namespace weft::rdf
