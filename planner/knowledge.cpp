#include "planner/knowledge.h"

#include <algorithm>

namespace weft::planner {

std::string pattern_key(const sparql::TriplePattern& triple) {
  std::string key;
  const std::vector<const sparql::Slot*> slots = triple.slots();
  for (const sparql::Slot* slot : slots) {
    if (slot->term() != nullptr) {
      rdf::append_ntriples(key, slot->term()->get());
    } else {
      const auto first = std::ranges::find_if(slots, [&](const sparql::Slot* other) { return *other == *slot; });
      key += {'?', static_cast<char>('0' + (first - slots.begin()))};
    }
    key += ' ';
  }
  return key;
}

std::string range_key(const federation::RangeQuestion& question) {
  std::string key;
  for (const sparql::TriplePattern& triple : question.triples)
    key += pattern_key(triple) + (triple.subject == sparql::Slot(question.variable) ? "s " : "o ");
  return key;
}

void Knowledge::set_empty(const federation::Source& source) {
  for (auto& entry : estimates_[&source]) entry.second = {};
}

void Knowledge::set(const federation::Source& source, const std::string& key, federation::Estimate estimate) {
  has_probed_values_ |= estimate.values != nullptr;
  estimates_[&source][key] = std::move(estimate);
}

void Knowledge::set_summary(const federation::Source& source, std::shared_ptr<const federation::Summary> summary) {
  summaries_[&source] = std::move(summary);
}

void Knowledge::set_range(const federation::Source& source, std::shared_ptr<const federation::RangeQuestion> question,
                          const federation::IriRange& range) {
  if (range.prefix.empty()) return;
  const federation::ValueSet values{.iri_prefixes = {range.prefix}, .has_blank_nodes = true};
  ranges_[&source].push_back({std::move(question), std::make_shared<federation::ValueSet>(values)});
}

std::shared_ptr<const federation::ValueSet> Knowledge::values_of(const federation::Source& source,
                                                                 const sparql::TriplePattern& triple,
                                                                 const rdf::Variable& variable) const {
  if (const auto ranges = ranges_.find(&source); ranges != ranges_.end()) {
    for (const auto& [question, values] : ranges->second) {
      if (question->variable == variable && std::ranges::count(question->triples, triple) > 0) return values;
    }
  }
  const federation::Estimate* estimate = has_probed_values_ ? find(source, pattern_key(triple)) : nullptr;
  if (estimate != nullptr && estimate->values) {
    const std::vector<const sparql::Slot*> slots = triple.slots();
    for (size_t i = 0; i < estimate->values->at.size(); ++i) {
      if (*slots[i] == sparql::Slot(variable)) return {estimate->values, &estimate->values->at[i]};
    }
  }
  const auto summary = summaries_.find(&source);
  return summary != summaries_.end() ? federation::values_of(summary->second, triple, variable) : nullptr;
}

const federation::Estimate* Knowledge::find(const federation::Source& source, const std::string& key) const {
  const auto known = estimates_.find(&source);
  if (known == estimates_.end()) return nullptr;
  const auto estimate = known->second.find(key);
  return estimate == known->second.end() ? nullptr : &estimate->second;
}

}  // namespace weft::planner
