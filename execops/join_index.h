#pragma once

#include <vector>

#include "async/context.h"
#include "execops/huge_pages.h"
#include "execops/row_store.h"

namespace weft::execops {

/// Some rows of a RowStore that came together.
struct StoredRows {
  uint32_t chunk = 0;
  rdf::Selection rows;
};

/// Chains the rows that hash alike on some variables. The rows stay where they are; only their ids are partitioned.
class JoinIndex {
 public:
  static constexpr uint32_t kEnd = UINT32_MAX;
  struct Entry {
    uint32_t hash, id, next;
  };

  /// The part of the index that one worker builds.
  class Shard {
   public:
    explicit Shard(std::pmr::memory_resource* memory) : heads_(1, kEnd, memory), entries_(memory) {}

    const uint32_t& head(uint32_t hash) const { return heads_[hash & (heads_.size() - 1)]; }
    const Entry& entry(uint32_t place) const { return entries_[place]; }

   private:
    friend JoinIndex;
    void link_from(size_t first);

    std::pmr::vector<uint32_t> heads_;
    std::pmr::vector<Entry> entries_;
  };

  JoinIndex(std::vector<rdf::Variable> variables, bool is_partitioned, size_t expected_rows);

  /// Each adds the pieces that it has not seen yet.
  void catch_up(const RowStore& store, std::span<const StoredRows> pieces);
  async::Task<> catch_up_in_parallel(const RowStore& store, std::span<const StoredRows> pieces, async::Context context);

  const std::vector<rdf::Variable>& variables() const { return variables_; }
  const Shard& shard(uint32_t hash) const { return shards_[shard_of(hash)]; }

 private:
  /// The entries of some pieces, in the order of their shards.
  struct Section {
    std::vector<uint64_t> hashes_and_ids;
    std::vector<uint32_t> starts;
  };

  size_t shard_of(uint32_t hash) const { return uint64_t{hash} * shards_.size() >> 32; }
  Section section_of(const RowStore& store, std::span<const StoredRows> pieces) const;
  void add_to_shard(size_t shard, std::span<const Section> sections);

  std::vector<rdf::Variable> variables_;
  HugePages huge_pages_;
  std::vector<Shard> shards_;
  size_t known_pieces_ = 0;
};

}  // namespace weft::execops
