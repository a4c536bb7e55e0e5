#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "sparql/algebra.h"

/// Functions that a caller of the library defines.
namespace weft::sparql {

/// Returns an unbound term for an error. The arena holds the result's text.
using OwnFunction = std::function<rdf::Term(std::span<const rdf::Term> arguments, rdf::Arena& arena)>;

struct OwnFunctions {
  std::map<std::string, OwnFunction, std::less<>> by_iri;

  /// Gives each call of one a mark, by which later stages know that weft evaluates it and no source can.
  PatternPtr mark_calls(const PatternPtr& pattern) const;
  /// Null unless the call is marked, and is of one of these.
  const OwnFunction* find(const NamedCall& call) const;
};

bool is_own_function(const NamedCall& call);
bool calls_own_function(const PatternPtr& pattern);

}  // namespace weft::sparql
