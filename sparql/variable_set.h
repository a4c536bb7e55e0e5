#pragma once

#include <initializer_list>
#include <memory>
#include <vector>

#include "rdf/batch.h"

namespace weft::sparql {

using rdf::Variable;

/// Variables, in alphabetical order. Each node of a query has several sets, mostly equal to those of its neighbours, so
/// copies share their list, and so does a result that equals an operand.
class VariableSet {
 public:
  VariableSet() = default;
  VariableSet(std::initializer_list<Variable> variables) : VariableSet(std::vector<Variable>(variables)) {}
  explicit VariableSet(std::vector<Variable> variables);

  const std::vector<Variable>& list() const { return sorted_ ? *sorted_ : kNone; }
  bool contains(const Variable& variable) const;
  bool includes(const VariableSet& other) const;
  bool intersects(const VariableSet& other) const;
  bool empty() const { return list().empty(); }
  size_t size() const { return list().size(); }
  auto begin() const { return list().begin(); }
  auto end() const { return list().end(); }

  void insert(const Variable& variable);
  VariableSet& operator|=(const VariableSet& other) { return *this = *this | other; }
  friend VariableSet operator|(const VariableSet& a, const VariableSet& b);
  friend VariableSet operator&(const VariableSet& a, const VariableSet& b);
  friend VariableSet operator-(const VariableSet& a, const VariableSet& b);
  friend bool operator==(const VariableSet& a, const VariableSet& b) { return a.list() == b.list(); }

 private:
  static inline const std::vector<Variable> kNone;

  /// `sorted` is a subset or a superset of `like`, and so equals it if it is as long.
  explicit VariableSet(std::vector<Variable> sorted, const VariableSet& like);

  std::shared_ptr<std::vector<Variable>> sorted_;
};

}  // namespace weft::sparql
