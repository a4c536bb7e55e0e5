#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sparql/algebra.h"

namespace weft::federation {

/// One SELECT query for an endpoint.
struct Select {
  sparql::PatternPtr pattern;
  std::vector<rdf::Variable> variables;
  bool distinct = false;
  std::optional<uint64_t> limit;
  uint64_t offset = 0;
  /// About this many rows have been counted, so a reply with fewer may be cut.
  double counted_rows = 0;
  /// The order of its rows does not matter, and it computes nothing but whole numbers.
  bool is_plain = false;
  /// It is known to have as many rows as `limit`, and the caller sees to it if fewer come.
  bool fills_limit = false;

  /// As a sub-select.
  sparql::PatternPtr as_pattern() const;
};

/// The query's text, and what it calls each of the variables.
struct SelectText {
  std::string query;
  std::vector<rdf::Variable> variables;
};
SelectText to_text(const Select& select);

/// The same for two queries that differ only in the names of their variables.
std::string identity_of(const Select& select);

/// The number of rows of `pattern`, as the variable `result`.
sparql::PatternPtr count_of(sparql::PatternPtr pattern, const rdf::Variable& result);
/// Binds `variable` to `number` in each row, so that the branches of a union can be told apart.
sparql::PatternPtr tagged(sparql::PatternPtr pattern, const rdf::Variable& variable, int64_t number);
/// The value of a count or a tag, of whichever integer type the engine gave it.
std::optional<int64_t> whole_number(rdf::Term term);

}  // namespace weft::federation
