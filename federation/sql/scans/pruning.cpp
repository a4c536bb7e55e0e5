#include "federation/sql/scans/pruning.h"

#include <algorithm>

#include "federation/sql/scans/unfolding.h"
#include "sparql/traversal.h"

namespace weft::federation::sql {
namespace {

using namespace sparql;

bool is_ruled_out(const PatternPtr& pattern, const MappedDatabase& database) {
  if (const auto* bgp = pattern->as<Bgp>()) {
    const auto branches = unfold(database, bgp->triples);
    return branches && branches->empty();
  }
  return (pattern->as<Join>() != nullptr || pattern->as<Filter>() != nullptr) &&
         std::ranges::any_of(children(*pattern), [&](const PatternPtr& part) { return is_ruled_out(part, database); });
}

PatternPtr prune(const PatternPtr& pattern, const MappedDatabase& database) {
  const PatternMap below = [&](const PatternPtr& part) { return prune(part, database); };
  PatternPtr result = map_subpatterns(pattern, below);
  std::vector<PatternPtr> parts = children(*result);
  if (result->as<Union>() != nullptr) {
    if (std::erase_if(parts, [&](const PatternPtr& part) { return is_ruled_out(part, database); }) == 0 ||
        parts.empty())
      return result;
    return union_of(std::move(parts));
  }
  const auto is_bgp = [](const PatternPtr& part) { return part->as<Bgp>() != nullptr; };
  if (result == pattern || !std::ranges::all_of(parts, is_bgp)) return result;
  const auto* project = result->as<Project>();
  const bool keeps_all = project != nullptr && VariableSet(project->variables) == parts[0]->possible;
  if (result->as<Join>() == nullptr && result->as<Distinct>() == nullptr && !keeps_all) return result;
  Bgp all;
  for (const PatternPtr& part : parts) std::ranges::copy(part->as<Bgp>()->triples, std::back_inserter(all.triples));
  return make_pattern(std::move(all));
}

}  // namespace

PatternPtr pruned(const PatternPtr& pattern, const MappedDatabase& database) {
  const bool has_union = any_pattern(pattern, [](const Pattern& node) { return node.as<Union>() != nullptr; });
  const PatternPtr result = has_union ? prune(pattern, database) : pattern;
  // A request may read any variable of its pattern.
  return result->possible == pattern->possible ? result : pattern;
}

}  // namespace weft::federation::sql
