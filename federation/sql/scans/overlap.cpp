#include "federation/sql/scans/overlap.h"

#include <unordered_map>
#include <utility>

namespace weft::federation::sql {
namespace {

bool may_share_solutions(const Branch& a, const Branch& b) {
  return std::ranges::equal(a.bindings, b.bindings,
                            [](const auto& x, const auto& y) { return may_be_equal(*x.second.form, *y.second.form); });
}

/// Constants settle most pairs, so only the branches of one group are compared.
void mark_overlaps(const BranchGroup& group, std::span<const rdf::Variable> variables, const Branch* first,
                   std::vector<bool>& overlaps) {
  if (group.size() < 2) return;
  // More variables may be constant in a part, as the class is where the predicate is rdf:type.
  if (const std::vector<BranchGroup> parts = by_constants(group, variables); parts.size() > 1) {
    for (const BranchGroup& part : parts) mark_overlaps(part, variables, first, overlaps);
    return;
  }
  for (auto one = group.begin(); one != group.end(); ++one) {
    const auto shares = [&](const Branch* other) { return may_share_solutions(**one, *other); };
    // Its neighbours first, which are of the same table.
    overlaps[*one - first] = (one != group.begin() && shares(one[-1])) || std::any_of(one + 1, group.end(), shares) ||
                             std::any_of(group.begin(), one, shares);
  }
}

}  // namespace

std::vector<BranchGroup> by_constants(const BranchGroup& branches, std::span<const rdf::Variable> variables) {
  std::vector<BranchGroup> groups = {branches};
  for (const rdf::Variable& variable : variables) {
    const auto has_constant = [&](const Branch* one) {
      return one->bindings.contains(variable) && one->bindings.at(variable)->is_constant();
    };
    if (!std::ranges::all_of(branches, has_constant)) continue;
    for (const BranchGroup& group : std::exchange(groups, {})) {
      std::unordered_map<rdf::Term, size_t, rdf::TermHash> places;
      for (const Branch* one : group) {
        const auto [place, is_new] = places.try_emplace(one->bindings.at(variable)->constant.get(), groups.size());
        (is_new ? groups.emplace_back() : groups[place->second]).push_back(one);
      }
    }
  }
  return groups;
}

BranchGroup group_of(std::span<const Branch> branches) {
  BranchGroup group;
  for (const Branch& one : branches) group.push_back(&one);
  return group;
}

std::vector<bool> overlapping(std::span<const Branch> branches) {
  std::vector<bool> overlaps(branches.size());
  if (branches.size() < 2) return overlaps;
  std::vector<rdf::Variable> variables;
  for (const auto& binding : branches.front().bindings) variables.push_back(binding.first);
  mark_overlaps(group_of(branches), variables, branches.data(), overlaps);
  return overlaps;
}

}  // namespace weft::federation::sql
