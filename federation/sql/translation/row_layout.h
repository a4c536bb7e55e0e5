#pragma once

#include <optional>
#include <vector>

#include "federation/sql/row_block.h"
#include "federation/sql/translation/sql_term.h"
#include "rdf/batch.h"

namespace weft::federation::sql {

/// The SQL values that hold some variables' terms, and the way from rows of them back to solutions.
class RowLayout {
 public:
  void add(const rdf::Variable& variable, const SqlTerm& term);

  const std::vector<Sql>& columns() const { return columns_; }
  const std::vector<Column>& types() const { return types_; }

  /// Throws DatabaseError for a value that makes no valid term.
  rdf::Batch solutions(const RowBlock& rows) const;

 private:
  /// Where a variant is found among the columns.
  struct Output {
    rdf::Variable variable;
    std::shared_ptr<const TermTemplate> form;
    std::vector<size_t> places;
    /// The columns that are NULL where the variant is not present.
    std::vector<size_t> presence;
  };

  size_t place_of(const Sql& value, const Column& type);

  std::vector<Sql> columns_;
  std::vector<Column> types_;
  std::vector<Output> outputs_;
};

}  // namespace weft::federation::sql
