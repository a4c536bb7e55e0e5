#pragma once

#include "federation/sql/mapping/mapped_database.h"

/// What follows from the foreign keys that always find their parent.
namespace weft::federation::sql {

/// For a rule that joins along such a key: its object, if the child's own columns give that without the join.
std::optional<TermTemplate> object_without_join(const Rule& rule);

/// The term of a row of some table.
struct RowTerm {
  const Table* table = nullptr;
  TermTemplate form;
};

/// Whenever a row of `child` gives a term by `form`, a row of each of these gives the same.
std::vector<RowTerm> in_parent_rows(const Table& child, const TermTemplate& form, const std::deque<Table>& tables);

}  // namespace weft::federation::sql
