#pragma once

#include <array>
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
  /// Every value in the answer is an IRI.
  bool only_iris = false;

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

/// Two conditions, of which each row that binds all of `variables` passes just one.
struct IriTests {
  explicit IriTests(const sparql::VariableSet& variables);
  sparql::ExprPtr all_iris, any_other;
};
/// The rows that hold only IRIs, and the others. Every row must bind every variable.
std::array<Select, 2> split_off_iri_rows(const Select& select);

/// The number of rows of `pattern`, as the variable `result`.
sparql::PatternPtr count_of(sparql::PatternPtr pattern, const rdf::Variable& result);
/// Binds `variable` to `number` in each row, so that the branches of a union can be told apart.
sparql::PatternPtr tagged(sparql::PatternPtr pattern, const rdf::Variable& variable, int64_t number);
/// The value of a count or a tag, of whichever integer type the engine gave it.
std::optional<int64_t> whole_number(rdf::Term term);

}  // namespace weft::federation
