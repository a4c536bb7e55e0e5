#include "sparql/variable_set.h"

#include <algorithm>
#include <iterator>

namespace weft::sparql {
namespace {

/// A few searches in `large` then cost less than a walk along it.
bool is_much_smaller(const VariableSet& small, const VariableSet& large) { return 16 * small.size() < large.size(); }

std::vector<Variable> sorted_once(std::vector<Variable> variables) {
  std::ranges::sort(variables);
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  return variables;
}

}  // namespace

VariableSet::VariableSet(std::vector<Variable> variables) : VariableSet(sorted_once(std::move(variables)), {}) {}

VariableSet::VariableSet(std::vector<Variable> sorted, const VariableSet& like) {
  sorted_ = sorted.size() == like.size() ? like.sorted_ : std::make_shared<std::vector<Variable>>(std::move(sorted));
}

bool VariableSet::contains(const Variable& variable) const { return std::ranges::binary_search(list(), variable); }

bool VariableSet::includes(const VariableSet& other) const {
  if (other.size() > size()) return false;
  if (!is_much_smaller(other, *this)) return sorted_ == other.sorted_ || std::ranges::includes(list(), other.list());
  return std::ranges::all_of(other, [this](const Variable& variable) { return contains(variable); });
}

bool VariableSet::intersects(const VariableSet& other) const {
  if (other.size() > size()) return other.intersects(*this);
  return std::ranges::any_of(other, [this](const Variable& variable) { return contains(variable); });
}

void VariableSet::insert(const Variable& variable) {
  if (contains(variable)) return;
  if (sorted_.use_count() == 1) {
    sorted_->insert(std::ranges::lower_bound(*sorted_, variable), variable);
  } else {
    *this |= VariableSet{variable};
  }
}

VariableSet operator|(const VariableSet& a, const VariableSet& b) {
  if (a.includes(b)) return a;
  if (b.includes(a)) return b;
  std::vector<Variable> either;
  either.reserve(a.size() + b.size());
  std::ranges::set_union(a, b, std::back_inserter(either));
  return VariableSet(std::move(either), a);
}

VariableSet operator&(const VariableSet& a, const VariableSet& b) {
  if (a.size() > b.size()) return b & a;
  if (b.includes(a)) return a;
  std::vector<Variable> both;
  if (is_much_smaller(a, b)) {
    std::ranges::copy_if(a, std::back_inserter(both), [&](const Variable& variable) { return b.contains(variable); });
  } else {
    std::ranges::set_intersection(a, b, std::back_inserter(both));
  }
  return VariableSet(std::move(both), a);
}

VariableSet operator-(const VariableSet& a, const VariableSet& b) {
  std::vector<Variable> rest;
  std::ranges::set_difference(a, b, std::back_inserter(rest));
  return VariableSet(std::move(rest), a);
}

}  // namespace weft::sparql
