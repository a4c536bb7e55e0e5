#include "mediator/hints.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "federation/endpoint/engine_services.h"
#include "planner/description.h"
#include "sparql/evaluator.h"
#include "sparql/traversal.h"

namespace weft::mediator {

using namespace sparql;

namespace {

constexpr size_t kMostHints = 10;

std::set<Variable> never_bound(const Query& query) {
  std::set<Variable> read;
  std::set<Variable> bound;
  const auto add = [](std::set<Variable>& set, const auto& more) { set.insert(more.begin(), more.end()); };
  for (const TriplePattern& triple : query.construct_template) add(read, triple.variables());
  any_expr(query.pattern, [&](const Expr& expr) {
    if (const auto* variable = expr.as<Variable>()) read.insert(*variable);
    return false;
  });
  any_pattern(query.pattern, [&](const Pattern& node) {
    if (const auto* project = node.as<Project>()) add(read, project->variables);
    if (const auto* extend = node.as<Extend>()) bound.insert(extend->variable);
    if (children(node).empty() || node.as<Graph>() != nullptr) add(bound, node.possible);
    return false;
  });
  std::erase_if(read, [&](const Variable& variable) { return is_hidden(variable) || bound.contains(variable); });
  return read;
}

bool is_broken_regex(const Expr& expr) {
  const auto* call = expr.as<Call>();
  if (call == nullptr || (call->function != Function::Regex && call->function != Function::Replace)) return false;
  std::vector<ExprPtr> arguments = call->arguments;
  arguments[0] = make_expr(rdf::OwnedTerm(rdf::Term::string("")));
  if (!std::ranges::all_of(arguments, [](const ExprPtr& part) { return part->as<rdf::OwnedTerm>() != nullptr; }))
    return false;
  try {
    return !constant_value(make_call(call->function, arguments))->is_bound();
  } catch (const Error&) {
    return false;  // It passes a limit, for which the query itself fails.
  }
}

}  // namespace

std::vector<std::string> hints_on(const Query& query, const std::vector<TriplePattern>& unmatched) {
  std::vector<std::string> hints;
  // An engine's own services bind variables by their names.
  if (!federation::needs_its_engine(query.pattern)) {
    for (const Variable& variable : never_bound(query))
      hints.push_back(fmt::format("?{} occurs in no pattern, so it is never bound", variable));
  }
  if (any_expr(query.pattern, is_broken_regex))
    hints.emplace_back("a REGEX or REPLACE has an invalid pattern, replacement or flag, so it fails for every row");
  for (const TriplePattern& triple : unmatched)
    hints.push_back("no source has a match for " + planner::describe(triple));
  hints.resize(std::min(hints.size(), kMostHints));
  return hints;
}

}  // namespace weft::mediator
