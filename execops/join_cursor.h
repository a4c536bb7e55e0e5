#pragma once

#include <atomic>

#include "execops/join_index.h"

namespace weft::execops {

/// For each left row of a batch, whether it has found a match. Many threads may set them.
using Matched = std::vector<std::atomic<bool>>;

/// Left rows, and the ids of right rows.
struct Pairs {
  rdf::Selection lefts, rights;
};

/// Lists the pairs that some left rows make with the rows of an index, and remembers where it stopped.
class PairCursor {
 public:
  /// The arguments outlive it.
  PairCursor(const rdf::Batch& left, const rdf::Selection& left_rows, const RowStore& right, const JoinIndex& index);

  /// Pairs whose hashes are equal; none when all have been listed. It skips the left rows that are `settled`.
  Pairs next(size_t most, size_t most_of_each, const Matched* settled);
  /// Drops the pairs whose terms differ. Many threads may call it at once.
  void verify(Pairs& pairs) const;

 private:
  const JoinIndex& index_;
  rdf::Columns left_;
  std::vector<const RowStore::Cells*> right_;
  /// A left row whose chain has not been walked to its end.
  struct Walk {
    uint32_t row, hash, entry;
  };
  std::vector<Walk> walks_;
  /// The walks from `next_` on are still to take their turn. Those before `kept_` go on in the next turn.
  size_t next_ = 0, kept_ = 0, turns_ = 0;
};

}  // namespace weft::execops
