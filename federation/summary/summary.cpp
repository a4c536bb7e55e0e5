#include "federation/summary/summary.h"

#include <algorithm>

namespace weft::federation {
namespace {

using sparql::Slot;
using sparql::TriplePattern;

bool fits(const Slot& slot, const ValueSet& values) {
  return slot.term() == nullptr || values.may_hold(slot.term()->get());
}

/// Visits the predicates of which a triple may match.
template <class Visit>
void for_each_match(const Summary& summary, const TriplePattern& triple, const Visit& visit) {
  const rdf::OwnedTerm* name = triple.predicate.term();
  auto [entry, end] = name != nullptr ? summary.predicates.equal_range((*name)->text())
                                      : std::pair(summary.predicates.begin(), summary.predicates.end());
  for (; entry != end; ++entry) {
    if (fits(triple.subject, entry->second.subjects) && fits(triple.object, entry->second.objects))
      visit(entry->second);
  }
}

}  // namespace

bool Summary::is_trusted_for(const SourceConfig& config) const {
  const auto age = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now() - time);
  return age.count() >= 0 && age < config.tolerated_age;
}

Estimate Summary::estimate(const TriplePattern& triple) const {
  Estimate total;
  for_each_match(*this, triple, [&](const Predicate& predicate) {
    double rows = predicate.counts.rows;
    if (triple.subject.term() != nullptr) rows /= std::max(1.0, predicate.counts.subjects);
    if (triple.object.term() != nullptr) rows /= std::max(1.0, predicate.counts.objects);
    total.rows += std::max(1.0, rows);
    total.subjects = std::max(total.subjects, predicate.counts.subjects);
    total.objects += predicate.counts.objects;
  });
  return total;
}

std::shared_ptr<const ValueSet> values_of(const std::shared_ptr<const Summary>& summary, const TriplePattern& triple,
                                          const rdf::Variable& variable) {
  const auto is_it = [&](const Slot& slot) { return slot.variable() != nullptr && *slot.variable() == variable; };
  if (!summary || triple.graph || (!is_it(triple.subject) && !is_it(triple.object))) return nullptr;
  const auto position = is_it(triple.subject) ? &Summary::Predicate::subjects : &Summary::Predicate::objects;
  if (const rdf::OwnedTerm* name = triple.predicate.term()) {
    const auto entry = summary->predicates.find((*name)->text());
    if (entry != summary->predicates.end()) return {summary, &(entry->second.*position)};
  }
  auto values = std::make_shared<ValueSet>();
  for_each_match(*summary, triple, [&](const Summary::Predicate& predicate) { values->add(predicate.*position); });
  return values;
}

}  // namespace weft::federation
