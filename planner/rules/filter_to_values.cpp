// FILTER(?x = <a> || ?x IN (<b>, "c")) is a join with those terms, which a source can look up. That holds for IRIs and
// plain strings, which equal only themselves, and not for numbers, where 1 = 1.0.
#include <algorithm>

#include "planner/rules.h"
#include "rdf/row_set.h"

namespace weft::planner {

using namespace sparql;

namespace {

/// Adds the terms that `condition` allows its one variable to be. False if it is not such a list.
bool collect_terms(const ExprPtr& condition, rdf::Column& terms) {
  const auto* call = condition->as<Call>();
  if (call == nullptr) return false;
  if (call->function == Function::Or) {
    return std::ranges::all_of(call->arguments, [&](const ExprPtr& part) { return collect_terms(part, terms); });
  }
  const bool is_symmetric = call->function == Function::Equal || call->function == Function::SameTerm;
  if (!is_symmetric && call->function != Function::In) return false;
  const size_t tested = is_symmetric && call->arguments[1]->as<Variable>() != nullptr ? 1 : 0;
  for (size_t i = 0; i < call->arguments.size(); ++i) {
    if (i == tested) continue;
    const auto* term = call->arguments[i]->as<rdf::OwnedTerm>();
    if (term == nullptr || (!(*term)->is_iri() && (*term)->type() != rdf::TermType::String)) return false;
    terms.push_back(term->get());
  }
  return call->arguments[tested]->as<Variable>() != nullptr;
}

/// One list for a variable is enough: each further one would be one more operand to put in order.
VariableSet listed_variables(const Pattern& pattern) {
  VariableSet listed;
  if (const auto* join = pattern.as<Join>()) {
    for (const PatternPtr& operand : join->operands) {
      if (operand->as<Values>() != nullptr) listed |= operand->certain;
    }
  }
  return listed;
}

}  // namespace

PatternPtr filter_to_values(const PatternPtr& pattern) {
  const auto* filter = pattern->as<Filter>();
  if (filter == nullptr) return nullptr;
  Join join;
  std::vector<ExprPtr> staying;
  VariableSet open = filter->input->certain - listed_variables(*filter->input);
  for (const ExprPtr& condition : conjuncts(filter->condition)) {
    const std::vector<Variable>& variables = condition->variables.list();
    rdf::Column terms;
    if (variables.size() != 1 || !open.contains(variables[0]) || !collect_terms(condition, terms)) {
      staying.push_back(condition);
      continue;
    }
    open = open - condition->variables;
    const rdf::Batch listed{terms.size(), variables, {terms}};
    join.operands.push_back(make_pattern(Values{std::make_shared<rdf::Batch>(distinct_rows(listed, variables))}));
  }
  if (join.operands.empty()) return nullptr;
  join.operands.push_back(filter->input);
  const PatternPtr joined = make_pattern(std::move(join));
  return staying.empty() ? joined : make_pattern(Filter{joined, conjunction(std::move(staying))});
}

}  // namespace weft::planner
