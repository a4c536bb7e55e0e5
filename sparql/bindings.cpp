#include "sparql/bindings.h"

namespace weft::sparql {

Bindings Bindings::extended(const Variable& variable, const Expr& value) const {
  Bindings result = *this;
  const auto* copied = value.as<Variable>();
  if (value.as<rdf::OwnedTerm>() != nullptr || (copied != nullptr && certain.contains(*copied)))
    result.certain.insert(variable);
  result.possible.insert(variable);
  return result;
}

Bindings Bindings::grouped(const VariableSet& keys, std::span<const Aggregate> aggregates) const {
  std::vector<Variable> counts;
  std::vector<Variable> results;
  for (const Aggregate& aggregate : aggregates) {
    if (aggregate.kind == Aggregate::Kind::Count) counts.push_back(aggregate.result);
    results.push_back(aggregate.result);
  }
  return {(certain & keys) | VariableSet(std::move(counts)), (possible & keys) | VariableSet(std::move(results))};
}

}  // namespace weft::sparql
