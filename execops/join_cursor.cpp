#include "execops/join_cursor.h"

#include <utility>

#include "rdf/row_set.h"

namespace weft::execops {
namespace {

// How many rows ahead a cache miss is begun.
constexpr size_t kAhead = 40;
// Most chains are short, and a walk that took a second step at once would wait for it.
constexpr size_t kShortTurns = 3;

}  // namespace

PairCursor::PairCursor(const rdf::Batch& left, const rdf::Selection& left_rows, const RowStore& right,
                       const JoinIndex& index)
    : index_(index), left_(left, index.variables()), walks_(left_rows.size()) {
  for (const rdf::Variable& variable : index.variables()) right_.push_back(right.find(variable));
  for (size_t i = 0; i < walks_.size(); ++i) walks_[i] = {left_rows[i], left_.hash(left_rows[i])};
  const auto head = [&](const Walk& walk) -> const uint32_t& { return index.shard(walk.hash).head(walk.hash); };
  size_t found = 0;
  for (size_t i = 0; i < walks_.size(); ++i) {
    if (i + 2 * kAhead < walks_.size()) __builtin_prefetch(&head(walks_[i + 2 * kAhead]));
    walks_[found] = {walks_[i].row, walks_[i].hash, head(walks_[i])};
    found += static_cast<size_t>(walks_[found].entry != JoinIndex::kEnd);
  }
  walks_.resize(found);
}

// A walk that meets another key waits for the next turn, by when its next entry can be fetched ahead.
Pairs PairCursor::next(size_t most, size_t most_of_each, const Matched* settled) {
  Pairs pairs;
  pairs.lefts.reserve(std::min(most, 2 * walks_.size()));
  pairs.rights.reserve(pairs.lefts.capacity());
  while (!walks_.empty() && pairs.lefts.size() < most) {
    if (next_ == walks_.size()) {
      walks_.resize(std::exchange(kept_, 0));
      next_ = 0;
      ++turns_;
      for (size_t i = 0; i < std::min(kAhead, walks_.size()); ++i)
        __builtin_prefetch(&index_.shard(walks_[i].hash).entry(walks_[i].entry));
      // The caller may settle rows before the next turn.
      if (settled != nullptr && !pairs.lefts.empty()) break;
      continue;
    }
    if (next_ + kAhead < walks_.size()) {
      const Walk& later = walks_[next_ + kAhead];
      __builtin_prefetch(&index_.shard(later.hash).entry(later.entry));
    }
    Walk walk = walks_[next_++];
    if (settled != nullptr && (*settled)[walk.row].load(std::memory_order_relaxed)) continue;
    const JoinIndex::Shard& shard = index_.shard(walk.hash);
    for (size_t room = turns_ < kShortTurns ? 1 : std::min(most_of_each, most - pairs.lefts.size());
         room > 0 && walk.entry != JoinIndex::kEnd; --room) {
      const JoinIndex::Entry& entry = shard.entry(walk.entry);
      walk.entry = entry.next;
      if (entry.hash != walk.hash) break;
      pairs.lefts.push_back(walk.row);
      pairs.rights.push_back(entry.id);
    }
    walks_[kept_] = walk;
    kept_ += static_cast<size_t>(walk.entry != JoinIndex::kEnd);
  }
  return pairs;
}

void PairCursor::verify(Pairs& pairs) const {
  for (size_t column = 0; column < right_.size(); ++column) {
    const rdf::Column terms = right_[column]->gather(pairs.rights);
    size_t kept = 0;
    for (size_t i = 0; i < terms.size(); ++i) {
      if (i + kAhead < terms.size()) rdf::prefetch_text(terms[i + kAhead]);
      pairs.lefts[kept] = pairs.lefts[i];
      pairs.rights[kept] = pairs.rights[i];
      kept += static_cast<size_t>(left_.at(pairs.lefts[i], column) == terms[i]);
    }
    pairs.lefts.resize(kept);
    pairs.rights.resize(kept);
  }
}

}  // namespace weft::execops
