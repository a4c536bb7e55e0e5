#include "federation/file/quad_table.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

#include "weft/error.h"

namespace weft::federation {
namespace {

struct Permutation {
  PositionOrder order;
  /// The permutation that becomes this one under a stable sort by `order[0]`.
  size_t derived_from;
};

/// Every set of positions begins one of these orders.
constexpr std::array<Permutation, 6> kPermutations = {{
    {{kSubject, kPredicate, kObject, kGraph}, 0},
    {{kObject, kSubject, kPredicate, kGraph}, 0},
    {{kPredicate, kObject, kSubject, kGraph}, 1},
    {{kGraph, kSubject, kPredicate, kObject}, 0},
    {{kGraph, kObject, kSubject, kPredicate}, 1},
    {{kGraph, kPredicate, kObject, kSubject}, 2},
}};

}  // namespace

QuadIndex::QuadIndex(std::span<const IdQuad> quads, PositionOrder order, size_t id_count)
    : order_(order), quads_(quads.size()), starts_(id_count + 2) {
  // Counted two places to the right, and used one place to the right, so that each start ends up at its own id.
  const Position lead = order[0];
  for (const IdQuad& quad : quads) ++starts_[quad[lead] + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const IdQuad& quad : quads) quads_[starts_[quad[lead] + 1]++] = quad;
  starts_.pop_back();
}

void QuadIndex::finish_sorting() {
  const auto rest = [this](const IdQuad& quad) {
    return std::tuple(quad[order_[1]], quad[order_[2]], quad[order_[3]]);
  };
  auto kept = quads_.begin();
  for (size_t id = 0; id + 1 < starts_.size(); ++id) {
    const auto first = quads_.begin() + starts_[id];
    const auto last = quads_.begin() + starts_[id + 1];
    starts_[id] = kept - quads_.begin();
    std::ranges::sort(first, last, {}, rest);
    const auto unique_end = std::unique(first, last);
    kept = kept == first ? unique_end : std::copy(first, unique_end, kept);
  }
  quads_.erase(kept, quads_.end());
  starts_.back() = quads_.size();
}

std::span<const IdQuad> QuadIndex::find(const IdQuad& key, size_t length) const {
  if (length == 0) return quads_;
  const TermId lead = key[order_[0]];
  std::span<const IdQuad> found(quads_.data() + starts_[lead], quads_.data() + starts_[lead + 1]);
  for (size_t i = 1; i < length; ++i) {
    const Position position = order_[i];
    const auto equal =
        std::ranges::equal_range(found, key[position], {}, [position](const IdQuad& quad) { return quad[position]; });
    found = {equal.begin(), equal.end()};
  }
  return found;
}

QuadTable::QuadTable(std::vector<IdQuad> quads, size_t id_count) : id_count_(id_count) {
  if (quads.size() > std::numeric_limits<uint32_t>::max()) throw Error("there are more quads than the limit of 2^32");
  // Every other index derives from the first.
  std::call_once(indexes_[0].once,
                 [&] { indexes_[0].index.emplace(quads, kPermutations[0].order, id_count).finish_sorting(); });
}

const QuadIndex& QuadTable::index(size_t number) const {
  LazyIndex& lazy = indexes_[number];
  const Permutation& permutation = kPermutations[number];
  std::call_once(lazy.once,
                 [&] { lazy.index.emplace(index(permutation.derived_from).quads(), permutation.order, id_count_); });
  return *lazy.index;
}

const QuadIndex& QuadTable::index_for(Positions known) const {
  const auto begins_with_known = [&](const Permutation& permutation) {
    return std::all_of(permutation.order.begin(), permutation.order.begin() + known.count(),
                       [&](Position position) { return known[position]; });
  };
  return index(std::ranges::find_if(kPermutations, begins_with_known) - kPermutations.begin());
}

QuadTable::Variety QuadTable::variety(TermId predicate) const {
  std::call_once(counted_, [this] { count_variety(); });
  const auto found = varieties_.find(predicate);
  return found == varieties_.end() ? Variety{} : found->second;
}

std::shared_ptr<const PatternValues> QuadTable::values(TermId predicate, const Dictionary& dictionary) const {
  const std::scoped_lock lock(values_mutex_);
  std::shared_ptr<const PatternValues>& known = values_[predicate];
  if (!known) known = std::make_shared<PatternValues>(collect_values(predicate, dictionary));
  return known;
}

PatternValues QuadTable::collect_values(TermId predicate, const Dictionary& dictionary) const {
  const QuadIndex& by_predicate = index_for(Positions().set(kPredicate));
  PatternValues values;
  // Predicate by predicate, since the values of each have more in common than all together.
  for (auto rest = by_predicate.find({kNoTerm, predicate}, predicate == kNoTerm ? 0 : 1); !rest.empty();) {
    const std::span<const IdQuad> quads = by_predicate.find(rest.front(), 1);
    rest = rest.subspan(quads.size());
    for (const Position position : {kSubject, kPredicate, kObject}) {
      ValueCollector collector;
      TermId last = kNoTerm;
      for (const IdQuad& quad : quads) {
        if (std::exchange(last, quad[position]) != quad[position]) collector.add(dictionary[last]);
      }
      values.at[position].add(collector.values());
    }
  }
  return values;
}

void QuadTable::count_variety() const {
  const std::span<const IdQuad> by_predicate = index_for(Positions().set(kPredicate)).quads();
  std::vector<TermId> last_predicate;  // With which each term was last seen.
  for (const Position position : kPositions) {
    last_predicate.assign(id_count_, kNoTerm);
    size_t overall = 0;
    for (const IdQuad& quad : by_predicate) {
      const TermId before = std::exchange(last_predicate[quad[position]], quad[kPredicate]);
      if (before == kNoTerm) ++overall;
      if (before != quad[kPredicate]) ++varieties_[quad[kPredicate]][position];
    }
    varieties_[kNoTerm][position] = overall;
  }
}

}  // namespace weft::federation
