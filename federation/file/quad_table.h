#pragma once

#include <array>
#include <bitset>
#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "federation/file/dictionary.h"
#include "federation/positions.h"
#include "federation/summary/value_set.h"

namespace weft::federation {

inline constexpr std::array<Position, 4> kPositions = {kSubject, kPredicate, kObject, kGraph};

using IdQuad = std::array<TermId, 4>;  // Indexed by Position.
using Positions = std::bitset<4>;
using PositionOrder = std::array<Position, 4>;

/// Quads, sorted by their positions in one order.
class QuadIndex {
 public:
  /// Sorts stably by the first position of `order` alone, in linear time. Ids are below `id_count`.
  QuadIndex(std::span<const IdQuad> quads, PositionOrder order, size_t id_count);
  /// For input that was in no order: sorts by the other positions too, and drops duplicates.
  void finish_sorting();

  /// The quads that equal `key` in the first `length` positions of the order.
  std::span<const IdQuad> find(const IdQuad& key, size_t length) const;
  std::span<const IdQuad> quads() const { return quads_; }

 private:
  PositionOrder order_;
  std::vector<IdQuad> quads_;
  std::vector<uint32_t> starts_;  // For each id, where the quads that it leads begin.
};

/// An immutable set of quads, which builds each index when it is first needed. Safe from many threads.
class QuadTable {
 public:
  /// How many distinct terms each position has.
  using Variety = std::array<size_t, 4>;

  /// Drops duplicates.
  QuadTable(std::vector<IdQuad> quads, size_t id_count);

  /// The index whose order begins with these positions.
  const QuadIndex& index_for(Positions known) const;
  /// Among the quads with this predicate, or among all for kNoTerm.
  Variety variety(TermId predicate) const;
  /// Likewise.
  std::shared_ptr<const PatternValues> values(TermId predicate, const Dictionary& dictionary) const;

 private:
  struct LazyIndex {
    std::once_flag once;
    std::optional<QuadIndex> index;
  };

  const QuadIndex& index(size_t number) const;
  void count_variety() const;
  PatternValues collect_values(TermId predicate, const Dictionary& dictionary) const;

  size_t id_count_;
  mutable std::array<LazyIndex, 6> indexes_;
  mutable std::once_flag counted_;
  mutable boost::unordered_flat_map<TermId, Variety> varieties_;
  mutable std::mutex values_mutex_;
  mutable boost::unordered_flat_map<TermId, std::shared_ptr<const PatternValues>> values_;
};

}  // namespace weft::federation
