#include "sparql/algebra.h"

#include <algorithm>

#include "sparql/bindings.h"
#include "sparql/traversal.h"

namespace weft::sparql {
namespace {

/// Unites many sets with one sort, where a chain of `|` would take quadratic time.
class VariableCollector {
 public:
  void add(const VariableSet& set) { variables_.insert(variables_.end(), set.begin(), set.end()); }
  void add(const Slot& slot) {
    if (slot.variable() != nullptr) variables_.push_back(*slot.variable());
  }
  void add(const TriplePattern& triple) {
    for (const Slot* slot : {&triple.subject, &triple.predicate, &triple.object}) add(*slot);
    if (triple.graph) add(*triple.graph);
  }
  VariableSet finish() { return VariableSet(std::move(variables_)); }

 private:
  std::vector<Variable> variables_;
};

VariableSet variables_of(const Slot& slot) {
  return slot.variable() != nullptr ? VariableSet{*slot.variable()} : VariableSet();
}

VariableSet unite(const std::vector<PatternPtr>& operands, VariableSet Pattern::*field) {
  VariableCollector all;
  for (const PatternPtr& operand : operands) all.add((*operand).*field);
  return all.finish();
}

Bindings always(const VariableSet& variables) { return {variables, variables}; }

Bindings bindings_of(const Bgp& bgp) {
  VariableCollector all;
  for (const TriplePattern& triple : bgp.triples) all.add(triple);
  return always(all.finish());
}

Bindings bindings_of(const PathPattern& path) { return always(variables_of(path.subject) | variables_of(path.object)); }

Bindings bindings_of(const Join& join) {
  return {unite(join.operands, &Pattern::certain), unite(join.operands, &Pattern::possible)};
}

Bindings bindings_of(const Union& alternatives) { return Bindings::of_union(alternatives.operands); }

Bindings bindings_of(const LeftJoin& join) { return {join.left->certain, join.left->possible | join.right->possible}; }
Bindings bindings_of(const Minus& minus) { return Bindings::of(minus.left); }
Bindings bindings_of(const Filter& filter) { return Bindings::of(filter.input); }

Bindings bindings_of(const Extend& extend) {
  return Bindings::of(extend.input).extended(extend.variable, *extend.value);
}

Bindings bindings_of(const Graph& graph) {
  const VariableSet name = variables_of(graph.name);
  return {graph.input->certain | name, graph.input->possible | name};
}

Bindings bindings_of(const Service& service) {
  const VariableSet name = variables_of(service.address);
  return {service.silent ? name : service.input->certain | name, service.input->possible | name};
}

Bindings bindings_of(const Values& values) {
  std::vector<Variable> certain;
  for (size_t i = 0; i < values.rows->variables.size(); ++i) {
    if (std::ranges::all_of(values.rows->columns[i], &rdf::Term::is_bound))
      certain.push_back(values.rows->variables[i]);
  }
  return {VariableSet(std::move(certain)), VariableSet(values.rows->variables)};
}

Bindings bindings_of(const Group& group) {
  return Bindings::of(group.input).grouped(VariableSet(group.keys), group.aggregates);
}

Bindings bindings_of(const OrderBy& order) { return Bindings::of(order.input); }
Bindings bindings_of(const Project& project) {
  return Bindings::of(project.input).within(VariableSet(project.variables));
}
Bindings bindings_of(const Distinct& distinct) { return Bindings::of(distinct.input); }
Bindings bindings_of(const Reduced& reduced) { return Bindings::of(reduced.input); }
Bindings bindings_of(const Slice& slice) { return Bindings::of(slice.input); }

void derive_from_parts(Pattern& pattern) {
  VariableCollector mentioned;
  const auto include = [&](const auto& part, const VariableSet& variables) {
    mentioned.add(variables);
    pattern.deterministic &= part.deterministic;
    pattern.depth = std::max(pattern.depth, part.depth + 1);
  };
  for (const PatternPtr& child : children(pattern)) include(*child, child->mentioned);
  for (const ExprPtr& expr : expressions(pattern)) include(*expr, expr->variables);
  if (const auto* group = pattern.as<Group>()) mentioned.add(VariableSet(group->keys));
  const auto* project = pattern.as<Project>();
  pattern.mentioned = project != nullptr ? VariableSet(project->variables) : mentioned.finish() | pattern.possible;
}

}  // namespace

VariableSet TriplePattern::variables() const {
  VariableCollector all;
  all.add(*this);
  return all.finish();
}

bool counts_rows(const Aggregate& aggregate, const Group& group) {
  if (aggregate.kind != Aggregate::Kind::Count || aggregate.distinct) return false;
  const Variable* counted = aggregate.argument ? aggregate.argument->as<Variable>() : nullptr;
  return !aggregate.argument || (counted != nullptr && group.input->certain.contains(*counted));
}

std::vector<Slot*> TriplePattern::slots() {
  if (graph) return {&subject, &predicate, &object, &*graph};
  return {&subject, &predicate, &object};
}

std::vector<const Slot*> TriplePattern::slots() const {
  if (graph) return {&subject, &predicate, &object, &*graph};
  return {&subject, &predicate, &object};
}

const TriplePattern* single_triple(const Pattern& pattern) {
  const auto* bgp = pattern.as<Bgp>();
  return bgp != nullptr && bgp->triples.size() == 1 ? &bgp->triples.front() : nullptr;
}

PatternPtr join_of(std::vector<PatternPtr> operands) {
  return operands.size() == 1 ? operands.front() : make_pattern(Join{std::move(operands)});
}

PatternPtr union_of(std::vector<PatternPtr> operands) {
  return operands.size() == 1 ? operands.front() : make_pattern(Union{std::move(operands)});
}

PatternPtr make_pattern(Pattern::Op op) {
  Bindings bindings = std::visit([](const auto& node) { return bindings_of(node); }, op);
  auto pattern = std::make_shared<Pattern>(
      Pattern{.op = std::move(op), .certain = std::move(bindings.certain), .possible = std::move(bindings.possible)});
  derive_from_parts(*pattern);
  return pattern;
}

}  // namespace weft::sparql
