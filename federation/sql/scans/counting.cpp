#include "federation/sql/scans/counting.h"

#include "federation/sql/scans/scan_plan.h"
#include "federation/sql/scans/unfolding.h"

namespace weft::federation::sql {

bool is_counted_by_fewer_scans(const sparql::Pattern& pattern, const MappedDatabase& database, const Dialect& dialect) {
  const auto* group = pattern.as<sparql::Group>();
  const auto* bgp = group != nullptr ? group->input->as<sparql::Bgp>() : nullptr;
  if (bgp == nullptr || group->aggregates.empty()) return false;
  const auto counts_rows = [&](const sparql::Aggregate& aggregate) { return sparql::counts_rows(aggregate, *group); };
  const auto branches =
      std::ranges::all_of(group->aggregates, counts_rows) ? unfold(database, bgp->triples) : std::nullopt;
  if (!branches || branches->size() < 2 || !std::ranges::all_of(*branches, joins_in_database)) return false;
  const std::vector<Scan> scans =
      plan_scans(*branches, {.pattern = group->input, .variables = group->keys, .counts = true}, dialect);
  return scans.size() < branches->size() &&
         std::ranges::none_of(scans, [](const Scan& scan) { return scan.select.counted.empty(); });
}

}  // namespace weft::federation::sql
