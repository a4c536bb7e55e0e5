#include "planner/locality.h"

#include <algorithm>
#include <map>
#include <utility>

namespace weft::planner {
namespace {

using federation::ValueSet;

/// The values that one variable has in the matches of one pattern at one member.
struct Occurrence {
  size_t placement;
  const federation::Source* member;
  std::shared_ptr<const ValueSet> values;
  /// Values in different regions are never equal.
  std::vector<size_t> regions;
};

/// IRIs fall into regions by their shortest prefix; literals are one region, and each member's blank nodes one.
/// Returns how many there are.
size_t assign_regions(std::vector<Occurrence>& occurrences) {
  constexpr size_t kLiterals = 0;
  size_t regions = 1;
  std::map<const federation::Source*, size_t> blank_nodes;
  std::vector<std::pair<std::string_view, Occurrence*>> prefixes;
  for (Occurrence& occurrence : occurrences) {
    const ValueSet& values = occurrence.values ? *occurrence.values : ValueSet::anything();
    if (values.has_literals) occurrence.regions.push_back(kLiterals);
    if (values.has_blank_nodes) {
      const auto [entry, is_new] = blank_nodes.try_emplace(occurrence.member, regions);
      regions += is_new ? 1 : 0;
      occurrence.regions.push_back(entry->second);
    }
    for (const std::string& prefix : values.iri_prefixes) prefixes.emplace_back(prefix, &occurrence);
  }
  std::ranges::sort(prefixes, {}, [](const auto& entry) { return entry.first; });
  std::optional<std::string_view> shortest;
  for (const auto& [prefix, occurrence] : prefixes) {
    if (!shortest || !prefix.starts_with(*shortest)) {
      shortest = prefix;
      ++regions;
    }
    occurrence->regions.push_back(regions - 1);
  }
  return regions;
}

struct Narrowing {
  bool dropped_any = false;
  bool is_local = true;
};

Narrowing narrow_on(const sparql::Variable& variable, const std::vector<size_t>& users, std::span<Placement> placements,
                    const Knowledge& knowledge) {
  std::vector<Occurrence> occurrences;
  for (const size_t user : users) {
    for (const Member& member : placements[user].members) {
      occurrences.push_back(
          {user, member.source, knowledge.values_of(*member.origin, *placements[user].triple, variable)});
    }
  }
  struct Region {
    size_t patterns = 0, last_pattern = SIZE_MAX;
    const federation::Source* member = nullptr;
    bool is_shared = false;
  };
  std::vector<Region> regions(assign_regions(occurrences));
  for (const Occurrence& occurrence : occurrences) {
    for (const size_t index : occurrence.regions) {
      Region& region = regions[index];
      if (std::exchange(region.last_pattern, occurrence.placement) != occurrence.placement) ++region.patterns;
      region.is_shared |= region.member != nullptr && region.member != occurrence.member;
      region.member = occurrence.member;
    }
  }

  // A value of the variable must occur in a match of every pattern that has it.
  const auto is_live = [&](const Region& region) { return region.patterns == users.size(); };
  Narrowing result{.is_local =
                       std::ranges::none_of(regions, [&](const Region& r) { return is_live(r) && r.is_shared; })};
  for (const Occurrence& occurrence : occurrences) {
    if (std::ranges::any_of(occurrence.regions, [&](size_t index) { return is_live(regions[index]); })) continue;
    std::erase_if(placements[occurrence.placement].members,
                  [&](const Member& m) { return m.source == occurrence.member; });
    result.dropped_any = true;
  }
  return result;
}

}  // namespace

sparql::VariableSet narrow_by_values(std::span<Placement> placements, const Knowledge& knowledge) {
  std::map<sparql::Variable, std::vector<size_t>> users;
  for (size_t i = 0; i < placements.size(); ++i) {
    for (const sparql::Variable& variable : placements[i].triple->variables()) users[variable].push_back(i);
  }
  while (true) {
    sparql::VariableSet local;
    bool dropped_any = false;
    for (const auto& [variable, patterns] : users) {
      const Narrowing narrowing = narrow_on(variable, patterns, placements, knowledge);
      dropped_any |= narrowing.dropped_any;
      if (narrowing.is_local) local.insert(variable);
    }
    if (!dropped_any) return local;
  }
}

}  // namespace weft::planner
