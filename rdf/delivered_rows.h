#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "rdf/batch.h"

namespace weft::rdf {

/// Remembers which rows of a stream have gone out, as 64-bit fingerprints, so that the stream can begin again, in any
/// order, without one of them going out twice. One thread at a time.
class DeliveredRows {
 public:
  /// It forgets, rather than grow without end.
  static constexpr size_t kMostRows = size_t{1} << 22;

  explicit DeliveredRows(std::vector<Variable> variables) : variables_(std::move(variables)) {}

  /// Drops the rows that went out before the last `restart`, and notes the rest as delivered.
  void admit(Batch& batch);
  /// False if too many rows have gone out to remember.
  [[nodiscard]] bool restart();
  /// Whether all that went out before the last `restart` have come again.
  bool has_caught_up() const { return to_skip_.empty(); }
  size_t size() const { return size_; }

 private:
  std::vector<Variable> variables_;
  std::vector<uint64_t> fingerprints_;
  std::unordered_map<uint64_t, uint32_t> to_skip_;
  size_t size_ = 0;
};

}  // namespace weft::rdf
