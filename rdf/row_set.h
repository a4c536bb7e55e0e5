#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "rdf/batch.h"

namespace weft::rdf {

/// Some variables of a batch, and the hash of each row over them. The batch must outlive this.
struct HashedRows {
  HashedRows(const Batch& batch, std::span<const Variable> variables);

  Columns columns;
  std::vector<uint32_t> hashes;
};

/// g++ drops the call of a function that only prefetches, unless it is inlined first.
[[gnu::always_inline]] inline void prefetch_text(Term term) {
  __builtin_prefetch(term.text().data());
  __builtin_prefetch(term.text().data() + term.text().size());
}

/// 0, 1, 2 and so on.
Selection all_rows(size_t rows);

/// Distinct rows over some variables, numbered from 0 in the order of their arrival. It copies their text, so it keeps
/// no batch alive. Unbound equals unbound. Many threads may read, or one may write.
class RowSet {
 public:
  static constexpr uint32_t kAbsent = std::numeric_limits<uint32_t>::max();

  explicit RowSet(std::vector<Variable> variables);

  /// Adds the batch's rows, and returns the number of each.
  std::vector<uint32_t> insert(const Batch& batch);
  /// Adds the batch's rows, and returns those that were new.
  Selection insert_new(const Batch& batch);
  /// The number of each of the batch's rows, or kAbsent.
  std::vector<uint32_t> find(const Batch& batch) const;
  /// The same two for some of the rows, which are hashed over this set's variables.
  std::vector<uint32_t> insert(const HashedRows& hashed, std::span<const uint32_t> rows);
  std::vector<uint32_t> find(const HashedRows& hashed, std::span<const uint32_t> rows) const;
  /// The batch's rows that are in the set.
  Selection select_present(const Batch& batch) const;

  size_t size() const { return rows_.rows; }
  /// Every row, at its number.
  const Batch& rows() const { return rows_; }
  Batch take_rows() && { return std::move(rows_); }
  size_t bytes() const;

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t number = kAbsent;
  };

  template <class Visit>
  void for_each_slot(const HashedRows& hashed, std::span<const uint32_t> rows, const Visit& visit) const;
  [[gnu::always_inline]] inline void prefetch(const HashedRows& hashed, std::span<const uint32_t> rows) const;
  /// The slot that holds this row, or the empty one where it belongs.
  size_t locate(const Columns& columns, size_t row, uint32_t hash) const;
  void reserve(size_t rows);

  Batch rows_;
  Arena* arena_;
  std::vector<Slot> slots_;
};

Batch distinct_rows(const Batch& batch, std::vector<Variable> variables);

}  // namespace weft::rdf
