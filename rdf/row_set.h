#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "rdf/batch.h"

namespace weft::rdf {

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
  /// The batch's rows that are in the set.
  Selection select_present(const Batch& batch) const;

  size_t size() const { return rows_.rows; }
  /// Every row, at its number.
  const Batch& rows() const { return rows_; }
  size_t bytes() const;

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t number = kAbsent;
  };

  std::vector<uint32_t> hash_and_prefetch(const Columns& columns, size_t rows) const;
  /// The slot that holds this row, or the empty one where it belongs.
  size_t locate(const Columns& columns, size_t row, uint32_t hash) const;
  void reserve(size_t rows);

  Batch rows_;
  Arena* arena_;
  std::vector<Slot> slots_;
};

Batch distinct_rows(const Batch& batch, std::vector<Variable> variables);

}  // namespace weft::rdf
