#include "federation/file/dictionary.h"

#include "weft/error.h"

namespace weft::federation {
namespace {

constexpr size_t kMaxTerms = size_t{1} << 31;

}  // namespace

TermId Dictionary::insert(rdf::Term term) {
  if (!term.is_bound()) return kNoTerm;
  Slot& slot = slots_[locate(term)];
  if (slot.id != kNoTerm) return slot.id;
  if (terms_.size() == kMaxTerms) throw Error("there are more distinct terms than the limit of 2^31");
  const auto id = static_cast<TermId>(terms_.size());
  terms_.push_back(text_.copy(term));
  slot = {term.hash(), id};
  if (2 * terms_.size() > slots_.size()) grow();
  return id;
}

size_t Dictionary::locate(rdf::Term term) const {
  for (size_t at = home(term.hash());; at = home(at + 1)) {
    const Slot slot = slots_[at];
    if (slot.id == kNoTerm || (slot.hash == term.hash() && terms_[slot.id] == term)) return at;
  }
}

void Dictionary::grow() {
  std::vector<Slot> old(2 * slots_.size());
  old.swap(slots_);
  for (const Slot slot : old) {
    if (slot.id == kNoTerm) continue;
    size_t at = home(slot.hash);
    while (slots_[at].id != kNoTerm) at = home(at + 1);
    slots_[at] = slot;
  }
}

}  // namespace weft::federation
