#include "planner/knowledge.h"

#include <algorithm>

namespace weft::planner {

std::string pattern_key(const sparql::TriplePattern& triple) {
  std::string key;
  std::vector<const sparql::Slot*> slots = {&triple.subject, &triple.predicate, &triple.object};
  if (triple.graph) slots.push_back(&*triple.graph);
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

void Knowledge::set(const federation::Source& source, const std::string& key, federation::Estimate estimate) {
  estimates_[&source][key] = estimate;
}

void Knowledge::set_summary(const federation::Source& source, std::shared_ptr<const federation::Summary> summary) {
  summaries_[&source] = std::move(summary);
}

const std::shared_ptr<const federation::Summary>& Knowledge::summary(const federation::Source& source) const {
  static const std::shared_ptr<const federation::Summary> none;
  const auto found = summaries_.find(&source);
  return found != summaries_.end() ? found->second : none;
}

const federation::Estimate* Knowledge::find(const federation::Source& source, const std::string& key) const {
  const auto known = estimates_.find(&source);
  if (known == estimates_.end()) return nullptr;
  const auto estimate = known->second.find(key);
  return estimate == known->second.end() ? nullptr : &estimate->second;
}

}  // namespace weft::planner
