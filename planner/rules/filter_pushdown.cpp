// Solutions that a filter drops early cost no requests later. A condition moves only to an operand that certainly binds
// all its variables: elsewhere it could see one unbound that the rest of the group binds.
#include "planner/rules.h"
#include "sparql/traversal.h"

namespace weft::planner {

using namespace sparql;

namespace {

// RAND() must be drawn once for each joined solution, and an EXISTS is too dear to test on rows that a join may drop.
bool can_move_to(const ExprPtr& condition, const PatternPtr& operand) {
  return condition->deterministic && !condition->has_exists && operand->certain.includes(condition->variables);
}

PatternPtr filtered(const PatternPtr& input, std::vector<ExprPtr> conditions) {
  return conditions.empty() ? input : make_pattern(Filter{input, conjunction(std::move(conditions))});
}

/// Whether filtering this child of the node, on these variables, comes to the same as filtering the node.
bool passes_through(const Pattern& node, size_t child, const VariableSet& variables) {
  if (node.as<LeftJoin>() != nullptr || node.as<Minus>() != nullptr) return child == 0;
  if (const auto* project = node.as<Project>()) return VariableSet(project->variables).includes(variables);
  if (const auto* group = node.as<Group>()) return !group->keys.empty() && VariableSet(group->keys).includes(variables);
  if (const auto* graph = node.as<Graph>())
    return !graph->name.variable() || !variables.contains(*graph->name.variable());
  return node.as<Slice>() == nullptr && node.as<Service>() == nullptr;
}

/// The children of `node` to which the condition moves; none if it stays.
std::vector<size_t> targets(const ExprPtr& condition, const Pattern& node, const std::vector<PatternPtr>& operands) {
  std::vector<size_t> found;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!can_move_to(condition, operands[i]) || !passes_through(node, i, condition->variables)) continue;
    // The join planner places conditions among triple patterns itself, and must see those together.
    if (node.as<Join>() != nullptr && operands[i]->as<Bgp>() != nullptr) return {};
    found.push_back(i);
  }
  if (node.as<Union>() != nullptr && found.size() < operands.size()) return {};
  return found;
}

PatternPtr push_into(const Filter& filter) {
  const std::vector<PatternPtr> operands = children(*filter.input);
  std::vector<std::vector<ExprPtr>> moved(operands.size());
  std::vector<ExprPtr> staying;
  const std::vector<ExprPtr> conditions = conjuncts(filter.condition);
  for (const ExprPtr& condition : conditions) {
    const std::vector<size_t> found = targets(condition, *filter.input, operands);
    for (const size_t child : found) moved[child].push_back(condition);
    if (found.empty()) staying.push_back(condition);
  }
  if (staying.size() == conditions.size()) return nullptr;
  size_t child = 0;
  const auto filter_child = [&](const PatternPtr& operand) { return filtered(operand, moved[child++]); };
  return filtered(map_children(filter.input, filter_child), staying);
}

PatternPtr push_into_optional(const LeftJoin& join) {
  std::vector<ExprPtr> moved;
  std::vector<ExprPtr> staying;
  for (const ExprPtr& condition : conjuncts(join.condition)) {
    (can_move_to(condition, join.right) ? moved : staying).push_back(condition);
  }
  if (moved.empty()) return nullptr;
  return make_pattern(LeftJoin{join.left, filtered(join.right, moved), conjunction(staying)});
}

}  // namespace

PatternPtr filter_pushdown(const PatternPtr& pattern) {
  if (const auto* join = pattern->as<LeftJoin>()) return push_into_optional(*join);
  const auto* filter = pattern->as<Filter>();
  if (filter == nullptr) return nullptr;
  if (const auto* inner = filter->input->as<Filter>())
    return filtered(inner->input, {inner->condition, filter->condition});
  return push_into(*filter);
}

}  // namespace weft::planner
