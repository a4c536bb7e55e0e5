#pragma once

#include "federation/sql/scans/branch.h"
#include "federation/sql/sql_text.h"
#include "sparql/variable_set.h"

namespace weft::federation::sql {

/// What the mapping and the keys tell about the rows of some inner-joined tables. It errs only by knowing too little.
class KnownRows {
 public:
  KnownRows() = default;
  /// `aliases` has one for each table of the branch.
  KnownRows(Branch branch, std::vector<Sql> aliases) : branch_(std::move(branch)), aliases_(std::move(aliases)) {}
  /// For rows that are joined with those of a subquery, or outer-joined.
  static KnownRows incomplete();

  /// Joins them on the variables that both have.
  void join(const KnownRows& other);
  void keep_variables(const sparql::VariableSet& variables);

  /// For each table of `branch`, the alias here whose row it must be when the two are joined, or else an empty one.
  std::vector<Sql> aliases_for(const Branch& branch) const;
  /// Whether no two rows agree on the variables.
  bool rows_differ() const;

 private:
  Branch branch_;
  std::vector<Sql> aliases_;
  bool complete_ = true;
};

}  // namespace weft::federation::sql
