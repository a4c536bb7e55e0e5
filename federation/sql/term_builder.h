#pragma once

#include "federation/sql/database_error.h"
#include "federation/sql/mapping/term_template.h"
#include "federation/sql/row_block.h"
#include "federation/sql/select.h"

namespace weft::federation::sql {

/// Where a column, or each column of a term, is among those that `select` has in rising order.
size_t place_of(ColumnRef column, const Select& select);
std::vector<size_t> places_of(SymbolicTerm term, const Select& select);

/// Builds the term of one template, for any row of a block.
class TermBuilder {
 public:
  /// `places` tells where in the block each of the template's columns is.
  TermBuilder(const RowBlock& block, const TermTemplate& form, std::vector<size_t> places, rdf::Arena& arena);

  /// The row has no NULL there. Throws DatabaseError for a value that makes no valid term.
  rdf::Term operator()(size_t row);

 private:
  std::string_view spell(size_t row);
  rdf::Term quotient(size_t row);
  rdf::Term checked_iri(std::string_view text);
  rdf::Term checked_literal(std::string_view text);
  [[noreturn]] void fail(std::string_view text, std::string_view cause) const;

  const RowBlock& block_;
  const TermTemplate& form_;
  std::vector<size_t> places_;
  rdf::Arena& arena_;
  rdf::Term constant_;
  rdf::TermType type_;
  std::string text_, absolute_;
};

}  // namespace weft::federation::sql
