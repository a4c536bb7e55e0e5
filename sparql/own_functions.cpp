#include "sparql/own_functions.h"

#include "sparql/traversal.h"

namespace weft::sparql {
namespace {

constexpr std::string_view kMark = "urn:weft:function:";

ExprPtr marked(const ExprPtr& expr, const OwnFunctions& functions) {
  if (const auto* exists = expr->as<Exists>()) return make_expr(Exists{functions.mark_calls(exists->pattern)});
  ExprPtr result = map_arguments(expr, [&](const ExprPtr& argument) { return marked(argument, functions); });
  const auto* call = result->as<NamedCall>();
  if (call == nullptr || call->distinct || !functions.by_iri.contains(call->iri)) return result;
  return make_expr(NamedCall{std::string(kMark) + call->iri, call->arguments});
}

}  // namespace

PatternPtr OwnFunctions::mark_calls(const PatternPtr& pattern) const {
  if (by_iri.empty()) return pattern;
  return map_expressions(map_children(pattern, [this](const PatternPtr& part) { return mark_calls(part); }),
                         [this](const ExprPtr& expr) { return marked(expr, *this); });
}

const OwnFunction* OwnFunctions::find(const NamedCall& call) const {
  const auto found =
      is_own_function(call) ? by_iri.find(std::string_view(call.iri).substr(kMark.size())) : by_iri.end();
  return found != by_iri.end() ? &found->second : nullptr;
}

bool is_own_function(const NamedCall& call) { return call.iri.starts_with(kMark); }

bool calls_own_function(const PatternPtr& pattern) {
  return any_expr(pattern,
                  [](const Expr& expr) { return expr.as<NamedCall>() && is_own_function(*expr.as<NamedCall>()); });
}

}  // namespace weft::sparql
