#include "planner/correlation.h"

#include <algorithm>

#include "federation/endpoint/engine_services.h"
#include "sparql/traversal.h"

namespace weft::planner {

using namespace sparql;

bool may_have_no_steps(const Path& path) {
  switch (path.kind) {
    case Path::Kind::ZeroOrOne:
    case Path::Kind::ZeroOrMore: return true;
    case Path::Kind::OneOrMore:
    case Path::Kind::Inverse:
    case Path::Kind::Alternative: return std::ranges::any_of(path.parts, may_have_no_steps);
    // The node in the middle of a sequence is a variable, and so must occur in the data.
    case Path::Kind::Sequence:
    case Path::Kind::Link:
    case Path::Kind::Negated: break;
  }
  return false;
}

bool depends_on_outer(const PatternPtr& pattern, const VariableSet& outer) {
  const VariableSet used = pattern->mentioned & outer;
  if (used.empty()) return false;
  if (const auto* path = pattern->as<PathPattern>()) return may_have_no_steps(path->path);
  if (pattern->as<Slice>() != nullptr) return true;
  // An outer value for a key only chooses among the groups.
  if (const auto* group = pattern->as<Group>()) {
    if (!(VariableSet(group->keys) & group->input->certain).includes(used)) return true;
  }

  const std::vector<PatternPtr> parts = children(*pattern);
  if (const auto* minus = pattern->as<Minus>(); minus != nullptr && minus->right->mentioned.intersects(used))
    return true;
  if (const auto* join = pattern->as<LeftJoin>()) {
    if (!join->left->certain.includes(join->right->mentioned & used)) return true;
  }
  for (const ExprPtr& expr : expressions(*pattern)) {
    if (!parts.front()->certain.includes(expr->variables & used)) return true;
  }
  return std::ranges::any_of(parts, [&](const PatternPtr& part) { return depends_on_outer(part, used); });
}

bool has_endpoint_service(const PatternPtr& pattern) {
  return any_pattern(pattern, [](const Pattern& node) {
    return node.as<Service>() != nullptr && !federation::is_engine_service(node);
  });
}

VariableSet service_variables(const PatternPtr& pattern) {
  VariableSet variables;
  any_pattern(pattern, [&](const Pattern& node) {
    const auto* service = node.as<Service>();
    if (service != nullptr && service->address.variable() != nullptr) variables.insert(*service->address.variable());
    return false;
  });
  return variables;
}

}  // namespace weft::planner
