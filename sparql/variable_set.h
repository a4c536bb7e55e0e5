#pragma once

#include <initializer_list>
#include <vector>

#include "rdf/batch.h"

namespace weft::sparql {

using rdf::Variable;

/// Variables, in alphabetical order.
class VariableSet {
 public:
  VariableSet() = default;
  VariableSet(std::initializer_list<Variable> variables) : VariableSet(std::vector<Variable>(variables)) {}
  explicit VariableSet(std::vector<Variable> variables);

  bool contains(const Variable& variable) const;
  bool includes(const VariableSet& other) const;
  bool intersects(const VariableSet& other) const;
  bool empty() const { return sorted_.empty(); }
  size_t size() const { return sorted_.size(); }
  auto begin() const { return sorted_.begin(); }
  auto end() const { return sorted_.end(); }
  const std::vector<Variable>& list() const { return sorted_; }

  void insert(const Variable& variable);
  VariableSet& operator|=(const VariableSet& other) { return *this = *this | other; }
  friend VariableSet operator|(const VariableSet& a, const VariableSet& b);
  friend VariableSet operator&(const VariableSet& a, const VariableSet& b);
  friend VariableSet operator-(const VariableSet& a, const VariableSet& b);
  friend bool operator==(const VariableSet&, const VariableSet&) = default;

 private:
  std::vector<Variable> sorted_;
};

}  // namespace weft::sparql
