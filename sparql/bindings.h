#pragma once

#include <span>

#include "sparql/algebra.h"

namespace weft::sparql {

/// The variables that every solution binds, and those that some may. Patterns and plans derive theirs by the same
/// rules.
struct Bindings {
  VariableSet certain, possible;

  /// Of a pattern or a plan.
  template <class Node>
  static Bindings of(const std::shared_ptr<const Node>& node) {
    return {node->certain, node->possible};
  }

  template <class Node>
  static Bindings of_union(const std::vector<std::shared_ptr<const Node>>& nodes) {
    VariableSet certain = nodes.empty() ? VariableSet() : nodes.front()->certain;
    std::vector<Variable> possible;
    for (const auto& node : nodes) {
      certain = certain & node->certain;
      possible.insert(possible.end(), node->possible.begin(), node->possible.end());
    }
    return {std::move(certain), VariableSet(std::move(possible))};
  }

  Bindings within(const VariableSet& kept) const { return {certain & kept, possible & kept}; }
  Bindings extended(const Variable& variable, const Expr& value) const;
  Bindings grouped(const VariableSet& keys, std::span<const Aggregate> aggregates) const;
};

}  // namespace weft::sparql
