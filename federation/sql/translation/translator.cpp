#include "federation/sql/translation/translator.h"

#include <utility>

#include "sparql/traversal.h"

namespace weft::federation::sql {

using namespace sparql;

namespace {

constexpr size_t kMaxDepth = 100;
constexpr size_t kMaxConditions = 400;
constexpr size_t kMaxOperands = 64;

bool joins(const Pattern& pattern) {
  return pattern.as<Join>() || pattern.as<LeftJoin>() || pattern.as<Minus>() ||
         std::ranges::any_of(expressions(pattern), [](const ExprPtr& expr) { return expr->has_exists; });
}

}  // namespace

Relation Translator::translate(const PatternPtr& pattern, const Need& need) {
  require(pattern->deterministic && pattern->depth <= kMaxDepth && dialect_.max_nesting > 0);
  const Need own{need.variables & pattern->possible, need.ignores_repeats, need.partner};
  const bool called_weft =
      std::exchange(dialect_.calls_weft, dialect_.calls_weft || (whole_dialect_.calls_weft && joins(*pattern)));
  Relation relation = translate_node(pattern, own);
  dialect_.calls_weft = called_weft;
  if (relation.is_empty()) return Relation::none();
  std::erase_if(relation.bindings, [](const auto& binding) { return binding.second.variants.empty(); });
  require(relation.conditions.size() <= kMaxConditions);
  for (const auto& binding : relation.bindings) require(binding.second.is_small());
  return relation;
}

Relation Translator::translate_node(const PatternPtr& pattern, const Need& need) {
  const auto on_union = [&](const Union& all) {
    require(all.operands.size() <= kMaxOperands);
    std::vector<Relation> operands;
    operands.reserve(all.operands.size());
    for (const PatternPtr& operand : all.operands) operands.push_back(translate(operand, need.alone()));
    return unite(std::move(operands), need.variables, aliases_, dialect_);
  };
  const auto on_filter = [&](const Filter& node) {
    Relation relation = translate(node.input, need.with(node.condition->variables));
    filter(relation, node.condition);
    return relation;
  };
  const auto on_extend = [&](const Extend& node) {
    if (!need.variables.contains(node.variable)) return translate(node.input, need);
    Relation relation = translate(node.input, need.with(node.value->variables));
    if (!relation.is_empty()) relation.bindings[node.variable] = over(relation).term(node.value);
    return relation;
  };
  const auto on_project = [&](const Project& node) {
    // Inside, a variable that is not selected is another than the partner's of that name.
    const VariableSet selected(node.variables);
    Relation partner = need.partner != nullptr ? *need.partner : Relation();
    partner.keep_variables(selected);
    Relation relation =
        translate(node.input, {need.variables, need.ignores_repeats, need.partner ? &partner : nullptr});
    relation.keep_variables(selected);
    return relation;
  };
  const auto on_distinct = [&](const Distinct& node) {
    if (need.ignores_repeats) return translate(node.input, need);
    return distinct(translate(node.input, {pattern->possible, true}), pattern->possible);
  };
  return std::visit(
      Overloaded{
          on_union, on_filter, on_extend, on_project, on_distinct, [&](const Bgp&) { return bgp(*pattern, need); },
          [&](const Values& node) { return values(*node.rows, need); },
          [&](const Join& node) { return join(node, need); },
          [&](const LeftJoin& node) { return left_join(node, need); },
          [&](const Minus& node) { return minus(node, need); }, [&](const Group& node) { return group(node, need); },
          [&](const Slice& node) { return slice(node, need); },
          [&](const OrderBy& node) { return translate(node.input, need); },
          [&](const Reduced& node) { return translate(node.input, need); },
          [&](const PathPattern& node) { return path(node); }, [](const Graph&) -> Relation { throw Untranslatable(); },
          [](const Service&) -> Relation { throw Untranslatable(); }},
      pattern->op);
}

ExpressionTranslator Translator::over(const Relation& relation) {
  return {relation.bindings, dialect_, [this, &relation](const PatternPtr& inner) { return exists(inner, relation); }};
}

void Translator::filter(Relation& relation, const ExprPtr& condition) {
  if (relation.is_empty()) return;
  for (const Sql& part : over(relation).conditions(condition)) relation.filter(part);
}

}  // namespace weft::federation::sql
