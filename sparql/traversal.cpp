#include "sparql/traversal.h"

#include <algorithm>
#include <type_traits>

namespace weft::sparql {
namespace {

template <class Node, class T>
constexpr bool kIs = std::is_same_v<std::remove_cvref_t<Node>, T>;

// Each of these three calls `visit` on the fields that hold the parts of `op`, which may be const or not.

void each_child(auto& op, const auto& visit) {
  std::visit(
      [&](auto& node) {
        if constexpr (requires { node.operands; }) {
          for (auto& operand : node.operands) visit(operand);
        } else if constexpr (requires { node.left; }) {
          visit(node.left);
          visit(node.right);
        } else if constexpr (requires { node.input; }) {
          visit(node.input);
        }
      },
      op);
}

void each_expression(auto& op, const auto& visit) {
  std::visit(
      [&](auto& node) {
        if constexpr (requires { node.condition; }) {
          if (node.condition) visit(node.condition);
        } else if constexpr (kIs<decltype(node), Extend>) {
          visit(node.value);
        } else if constexpr (kIs<decltype(node), OrderBy>) {
          for (auto& key : node.keys) visit(key.value);
        } else if constexpr (kIs<decltype(node), Group>) {
          for (auto& aggregate : node.aggregates) {
            if (aggregate.argument) visit(aggregate.argument);
          }
        }
      },
      op);
}

void each_argument(auto& op, const auto& visit) {
  std::visit(
      [&](auto& node) {
        if constexpr (requires { node.arguments; }) {
          for (auto& argument : node.arguments) visit(argument);
        }
      },
      op);
}

/// Maps `parts` in place, and says whether any changed.
template <class Ptr>
bool map_all(std::vector<Ptr>& parts, const std::function<Ptr(const Ptr&)>& map) {
  bool changed = false;
  for (Ptr& part : parts) {
    Ptr mapped = map(part);
    changed |= mapped != part;
    part = std::move(mapped);
  }
  return changed;
}

using PatternTest = std::function<bool(const Pattern&)>;
using ExprTest = std::function<bool(const Expr&)>;

bool any_pattern_in(const Expr& expr, const PatternTest& test) {
  if (!expr.has_exists) return false;
  if (const auto* exists = expr.as<Exists>()) return any_pattern(exists->pattern, test);
  return std::ranges::any_of(arguments(expr), [&](const ExprPtr& part) { return any_pattern_in(*part, test); });
}

bool any_expr_outside_exists(const Expr& expr, const ExprTest& test) {
  return test(expr) || std::ranges::any_of(arguments(expr),
                                           [&](const ExprPtr& part) { return any_expr_outside_exists(*part, test); });
}

class Renamer {
 public:
  explicit Renamer(const std::function<Variable(const Variable&)>& rename) : rename_(rename) {}

  PatternPtr renamed(const PatternPtr& pattern) const {
    Pattern::Op op = pattern->op;
    each_child(op, [this](PatternPtr& child) { child = renamed(child); });
    each_expression(op, [this](ExprPtr& expr) { expr = renamed(expr); });
    std::visit([this](auto& node) { this->rename_own(node); }, op);
    return make_pattern(std::move(op));
  }

 private:
  ExprPtr renamed(const ExprPtr& expr) const {
    if (const auto* variable = expr->as<Variable>()) return make_expr(rename_(*variable));
    if (const auto* exists = expr->as<Exists>()) return make_expr(Exists{renamed(exists->pattern)});
    return map_arguments(expr, [this](const ExprPtr& argument) { return renamed(argument); });
  }

  void rename(Slot& slot) const {
    if (slot.variable() != nullptr) slot = Slot(rename_(*slot.variable()));
  }
  void rename(std::vector<Variable>& variables) const { std::ranges::transform(variables, variables.begin(), rename_); }

  void rename_own(Bgp& bgp) const {
    for (TriplePattern& triple : bgp.triples) {
      for (Slot* slot : triple.slots()) rename(*slot);
    }
  }
  void rename_own(PathPattern& path) const {
    rename(path.subject);
    rename(path.object);
  }
  void rename_own(Extend& extend) const { extend.variable = rename_(extend.variable); }
  void rename_own(Graph& graph) const { rename(graph.name); }
  void rename_own(Service& service) const { rename(service.address); }
  void rename_own(Project& project) const { rename(project.variables); }
  void rename_own(Values& values) const {
    auto rows = std::make_shared<rdf::Batch>(*values.rows);
    rename(rows->variables);
    values.rows = std::move(rows);
  }
  void rename_own(Group& group) const {
    rename(group.keys);
    for (Aggregate& aggregate : group.aggregates) aggregate.result = rename_(aggregate.result);
  }
  template <class NamesNoVariable>
  void rename_own(NamesNoVariable&) const {}

  const std::function<Variable(const Variable&)>& rename_;
};

}  // namespace

std::vector<PatternPtr> children(const Pattern& pattern) {
  std::vector<PatternPtr> parts;
  each_child(pattern.op, [&](const PatternPtr& part) { parts.push_back(part); });
  return parts;
}

std::vector<ExprPtr> expressions(const Pattern& pattern) {
  std::vector<ExprPtr> parts;
  each_expression(pattern.op, [&](const ExprPtr& part) { parts.push_back(part); });
  return parts;
}

std::vector<ExprPtr> arguments(const Expr& expr) {
  std::vector<ExprPtr> parts;
  each_argument(expr.op, [&](const ExprPtr& part) { parts.push_back(part); });
  return parts;
}

PatternPtr map_children(const PatternPtr& pattern, const PatternMap& map) {
  std::vector<PatternPtr> parts = children(*pattern);
  if (!map_all(parts, map)) return pattern;
  Pattern::Op op = pattern->op;
  auto next = parts.begin();
  each_child(op, [&](PatternPtr& part) { part = std::move(*next++); });
  return make_pattern(std::move(op));
}

PatternPtr map_expressions(const PatternPtr& pattern, const ExprMap& map) {
  std::vector<ExprPtr> parts = expressions(*pattern);
  if (!map_all(parts, map)) return pattern;
  Pattern::Op op = pattern->op;
  auto next = parts.begin();
  each_expression(op, [&](ExprPtr& part) { part = std::move(*next++); });
  return make_pattern(std::move(op));
}

ExprPtr map_arguments(const ExprPtr& expr, const ExprMap& map) {
  std::vector<ExprPtr> parts = arguments(*expr);
  if (!map_all(parts, map)) return expr;
  Expr::Op op = expr->op;
  auto next = parts.begin();
  each_argument(op, [&](ExprPtr& part) { part = std::move(*next++); });
  return make_expr(std::move(op));
}

PatternPtr map_subpatterns(const PatternPtr& pattern, const PatternMap& map) {
  return map_expressions(map_children(pattern, map), [&](const ExprPtr& expr) { return map_exists(expr, map); });
}

std::vector<PatternPtr> subpatterns(const Pattern& pattern) {
  std::vector<PatternPtr> parts = children(pattern);
  for (const ExprPtr& expr : expressions(pattern))
    map_exists(expr, [&](const PatternPtr& part) { return parts.emplace_back(part); });
  return parts;
}

ExprPtr map_exists(const ExprPtr& expr, const PatternMap& map) {
  if (!expr->has_exists) return expr;
  if (const auto* exists = expr->as<Exists>()) {
    PatternPtr mapped = map(exists->pattern);
    return mapped == exists->pattern ? expr : make_expr(Exists{std::move(mapped)});
  }
  return map_arguments(expr, [&](const ExprPtr& argument) { return map_exists(argument, map); });
}

bool any_pattern(const PatternPtr& pattern, const PatternTest& test) {
  return test(*pattern) ||
         std::ranges::any_of(children(*pattern), [&](const PatternPtr& child) { return any_pattern(child, test); }) ||
         std::ranges::any_of(expressions(*pattern), [&](const ExprPtr& expr) { return any_pattern_in(*expr, test); });
}

bool any_expr(const PatternPtr& pattern, const ExprTest& test) {
  return any_pattern(pattern, [&](const Pattern& node) {
    return std::ranges::any_of(expressions(node),
                               [&](const ExprPtr& expr) { return any_expr_outside_exists(*expr, test); });
  });
}

PatternPtr rename_variables(const PatternPtr& pattern, const std::function<Variable(const Variable&)>& rename) {
  return Renamer(rename).renamed(pattern);
}

}  // namespace weft::sparql
