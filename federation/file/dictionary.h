#pragma once

#include <cstdint>
#include <vector>

#include "rdf/arena.h"

namespace weft::federation {

/// A term's number in one store. They are dense, so they index arrays.
using TermId = uint32_t;
/// Stands for the unbound term, and so for the default graph.
inline constexpr TermId kNoTerm = 0;

/// Numbers distinct terms, and keeps one copy of each. Many threads may read, or one may write.
class Dictionary {
 public:
  TermId insert(rdf::Term term);
  /// kNoTerm if it is absent.
  TermId find(rdf::Term term) const { return slots_[locate(term)].id; }
  /// Starts to fetch the memory that `insert` or `find` will read for this term.
  void prefetch(rdf::Term term) const { __builtin_prefetch(&slots_[home(term.hash())]); }

  rdf::Term operator[](TermId id) const { return terms_[id]; }
  /// One more than the largest id.
  size_t size() const { return terms_.size(); }

 private:
  struct Slot {
    uint32_t hash = 0;
    TermId id = kNoTerm;
  };

  size_t home(uint32_t hash) const { return hash & (slots_.size() - 1); }
  /// The slot that holds the term, or the empty one where it belongs.
  size_t locate(rdf::Term term) const;
  void grow();

  rdf::Arena text_;
  std::vector<rdf::Term> terms_ = {rdf::Term()};
  std::vector<Slot> slots_ = std::vector<Slot>(64);
};

}  // namespace weft::federation
