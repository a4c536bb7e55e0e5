#include "mediator/range_offer.h"

#include <algorithm>
#include <set>

#include "planner/knowledge.h"

namespace weft::mediator {
namespace {

using federation::RangeQuestion;

bool are_apart(std::vector<std::string_view> prefixes) {
  std::ranges::sort(prefixes);
  return std::ranges::adjacent_find(
             prefixes, [](std::string_view a, std::string_view b) { return b.starts_with(a); }) == prefixes.end();
}

void drop_shared_variables(RangesBySource& ranges) {
  std::map<rdf::Variable, std::vector<std::string_view>> prefixes;
  for (const auto& [source, own] : ranges) {
    for (const AskedRange& asked : own) prefixes[asked.question->variable].push_back(asked.range.prefix);
  }
  std::set<rdf::Variable> shared;
  for (const auto& [variable, all] : prefixes) {
    if (!are_apart(all)) shared.insert(variable);
  }
  for (auto& entry : ranges)
    std::erase_if(entry.second, [&](const AskedRange& asked) { return shared.contains(asked.question->variable); });
  std::erase_if(ranges, [](const auto& entry) { return entry.second.empty(); });
}

/// One question for the values of all the variables.
AskedRange merged(const std::vector<AskedRange>& ranges) {
  const sparql::Slot value(rdf::Variable("#value"));
  auto question = std::make_shared<RangeQuestion>(RangeQuestion{*value.variable()});
  federation::IriRange all{.prefix = ranges.front().range.prefix};
  std::set<std::string> known;
  for (const AskedRange& asked : ranges) {
    all = {std::string(federation::common_prefix(all.prefix, asked.range.prefix)), all.rows + asked.range.rows,
           all.values + asked.range.values};
    for (sparql::TriplePattern triple : asked.question->triples) {
      for (sparql::Slot* slot : triple.slots()) {
        if (*slot == sparql::Slot(asked.question->variable)) *slot = value;
      }
      if (known.insert(planner::range_key({*value.variable(), {triple}})).second) question->triples.push_back(triple);
    }
  }
  return {question, "", all};
}

}  // namespace

RangeOffer::RangeOffer(RangesBySource remembered) : assumed(std::move(remembered)) {
  drop_shared_variables(assumed);
  std::vector<std::string_view> homes;
  for (const auto& [source, ranges] : assumed)
    homes.push_back(to_confirm[source].emplace_back(merged(ranges)).range.prefix);
  if (!are_apart(homes)) {
    to_confirm = assumed;
    return;
  }
  for (auto& [source, ranges] : assumed) {
    for (AskedRange& asked : ranges) asked.range.prefix = to_confirm[source].front().range.prefix;
  }
}

}  // namespace weft::mediator
