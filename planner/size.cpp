#include "planner/size.h"

#include <algorithm>
#include <cmath>

namespace weft::planner {
namespace {

constexpr double kUnknownRows = 1e7;
constexpr double kBeyondCountLimit = 20;
constexpr double kMostRows = 1e30;
// An endpoint takes longer to compile a key than to write a row.
constexpr double kRowsForKeyInQuery = 1.2;

void add_work(Size& size, const Size& more) {
  size.fetched_rows += more.fetched_rows;
  size.routes_keys = more.routes_keys && (size.routes_keys || size.sources == 0);
  size.sources = std::max(size.sources, more.sources);
  size.row_cost = std::max(size.row_cost, more.row_cost);
  size.request_rows = std::max(size.request_rows, more.request_rows);
  size.rows_for_key = std::max(size.rows_for_key, more.rows_for_key);
}

}  // namespace

double Size::domain(const sparql::Variable& variable) const {
  const auto found = domains.find(variable);
  return std::max(1.0, found != domains.end() ? found->second : rows);
}

void add_matches(Size& size, const sparql::TriplePattern& triple, const federation::Source& source,
                 const federation::Estimate* estimate) {
  federation::Estimate known = estimate != nullptr ? *estimate : federation::Estimate{.rows = kUnknownRows};
  if (estimate == nullptr && (triple.subject.term() != nullptr || triple.object.term() != nullptr)) known.rows /= 1e4;
  if (known.at_least) known.rows *= kBeyondCountLimit;
  const auto add = [&](const sparql::Slot& slot, double values) {
    if (slot.variable() != nullptr) size.domains[*slot.variable()] += std::min(values, known.rows);
  };
  const double per_predicate = triple.predicate.term() != nullptr ? 1 : 8;
  // Without counts: most subjects have one value of a predicate, and an object is shared by a few subjects.
  add(triple.subject, known.subjects > 0 ? known.subjects : known.rows / per_predicate);
  add(triple.object, known.objects > 0 ? known.objects : known.rows / (triple.subject.term() != nullptr ? 1 : 3));
  add(triple.predicate, 50);
  if (triple.graph) add(*triple.graph, 10);
  size.rows += known.rows;
  size.fetched_rows += known.rows;
  const federation::Traits traits = source.traits();
  size.row_cost = std::max(size.row_cost, traits.row_cost);
  size.request_rows = std::max(size.request_rows, traits.request_rows);
  if (traits.is_endpoint) size.rows_for_key = kRowsForKeyInQuery;
  ++size.sources;
}

// Patterns are seldom as independent as the estimate supposes, and a query is seldom written to have no answer.
double bounded_rows(double estimate, double left_rows, double right_rows) {
  return std::clamp(estimate,
                    std::sqrt(std::min({left_rows, right_rows, kMostRows})) * std::min({left_rows, right_rows, 1.0}),
                    kMostRows);
}

Size joined(Size left, const Size& right) {
  double rows = left.rows * right.rows;
  for (const auto& [variable, values] : right.domains) {
    if (left.domains.contains(variable)) rows /= std::max(left.domain(variable), values);
  }
  left.rows = bounded_rows(rows, left.rows, right.rows);
  for (const auto& [variable, values] : right.domains) {
    double& domain = left.domains.try_emplace(variable, values).first->second;
    domain = std::min(domain, values);
  }
  left.keyable |= right.keyable;
  add_work(left, right);
  return left;
}

Size united(Size left, const Size& right) {
  left.rows += right.rows;
  for (const auto& [variable, values] : right.domains) left.domains[variable] += values;
  for (const sparql::Variable& variable : right.keyable) left.keyable.insert(variable);
  add_work(left, right);
  return left;
}

double selectivity(const sparql::ExprPtr& condition) {
  using sparql::Function;
  double kept = 1;
  for (const sparql::ExprPtr& part : sparql::conjuncts(condition)) {
    const auto* call = part->as<sparql::Call>();
    switch (call != nullptr ? call->function : Function::Or) {
      case Function::Equal:
      case Function::SameTerm:
      case Function::In:
      case Function::Regex:
      case Function::Contains:
      case Function::StrStarts: kept *= 0.1; break;
      case Function::NotEqual:
      case Function::Bound: kept *= 0.9; break;
      default: kept *= 0.4;
    }
  }
  return kept;
}

}  // namespace weft::planner
