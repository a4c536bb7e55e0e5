#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>

#include "federation/source.h"
#include "federation/summary/value_set.h"

namespace weft::federation {

/// What the default graph of one source held when it was analyzed. It grows with the vocabulary, not with the data.
struct Summary {
  struct Predicate {
    Estimate counts;
    ValueSet subjects, objects;
  };

  std::chrono::system_clock::time_point time;
  /// For an endpoint, the name of its profile.
  std::string engine;
  std::map<std::string, Predicate, std::less<>> predicates;

  /// Whether the source's `changes` allows a summary of this age to leave anything out.
  bool is_trusted_for(const SourceConfig& config) const;
  /// For a pattern without a graph.
  Estimate estimate(const sparql::TriplePattern& triple) const;
};

/// The values that `variable` can have in the matches of `triple`. Null where the summary does not tell.
std::shared_ptr<const ValueSet> values_of(const std::shared_ptr<const Summary>& summary,
                                          const sparql::TriplePattern& triple, const rdf::Variable& variable);

}  // namespace weft::federation
