#include "sparql/variable_set.h"

#include <algorithm>
#include <iterator>

namespace weft::sparql {

VariableSet::VariableSet(std::vector<Variable> variables) : sorted_(std::move(variables)) {
  std::ranges::sort(sorted_);
  sorted_.erase(std::unique(sorted_.begin(), sorted_.end()), sorted_.end());
}

bool VariableSet::contains(const Variable& variable) const { return std::ranges::binary_search(sorted_, variable); }

bool VariableSet::includes(const VariableSet& other) const {
  return std::ranges::all_of(other, [this](const Variable& variable) { return contains(variable); });
}

bool VariableSet::intersects(const VariableSet& other) const {
  if (other.size() > size()) return other.intersects(*this);
  return std::ranges::any_of(other, [this](const Variable& variable) { return contains(variable); });
}

void VariableSet::insert(const Variable& variable) {
  const auto place = std::ranges::lower_bound(sorted_, variable);
  if (place == sorted_.end() || *place != variable) sorted_.insert(place, variable);
}

VariableSet operator|(const VariableSet& a, const VariableSet& b) {
  VariableSet result;
  std::ranges::set_union(a, b, std::back_inserter(result.sorted_));
  return result;
}

VariableSet operator&(const VariableSet& a, const VariableSet& b) {
  VariableSet result;
  std::ranges::set_intersection(a, b, std::back_inserter(result.sorted_));
  return result;
}

VariableSet operator-(const VariableSet& a, const VariableSet& b) {
  VariableSet result;
  std::ranges::set_difference(a, b, std::back_inserter(result.sorted_));
  return result;
}

}  // namespace weft::sparql
