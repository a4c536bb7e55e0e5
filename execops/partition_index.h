#pragma once

#include <span>
#include <vector>

#include "rdf/batch.h"

namespace weft::execops {

inline constexpr unsigned kPartitionBits = 5;
inline constexpr size_t kPartitions = size_t{1} << kPartitionBits;
/// Each level of partitioning takes the next bits of a hash, from the top. Tables take theirs from the bottom.
inline constexpr unsigned kPartitionLevels = 32 / kPartitionBits;

inline size_t partition_of(uint32_t hash, unsigned level) {
  return level < kPartitionLevels ? (hash << (level * kPartitionBits)) >> (32 - kPartitionBits) : 0;
}

/// Row numbers after a stable sort on their partitions, which takes the place of moving the rows.
class PartitionIndex {
 public:
  PartitionIndex() = default;

  template <class PartitionOf>
  PartitionIndex(std::span<const uint32_t> rows, size_t partitions, const PartitionOf& partition_of)
      : rows_(rows.size()), starts_(partitions + 2) {
    for (const uint32_t row : rows) ++starts_[partition_of(row) + 2];
    for (size_t i = 2; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
    for (const uint32_t row : rows) rows_[starts_[partition_of(row) + 1]++] = row;
  }

  /// By the hash of each row.
  PartitionIndex(std::span<const uint32_t> rows, std::span<const uint32_t> hashes, unsigned level)
      : PartitionIndex(rows, kPartitions, [&](uint32_t row) { return partition_of(hashes[row], level); }) {}

  std::span<const uint32_t> operator[](size_t partition) const {
    return {rows_.data() + starts_[partition], rows_.data() + starts_[partition + 1]};
  }

 private:
  rdf::Selection rows_;
  std::vector<uint32_t> starts_;
};

}  // namespace weft::execops
