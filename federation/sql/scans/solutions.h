#pragma once

#include "federation/sql/row_block.h"
#include "federation/sql/scans/scan_plan.h"

namespace weft::federation::sql {

/// The solutions that rows of `select` give through `output`. Throws DatabaseError for a value that makes no valid
/// term.
rdf::Batch make_solutions(const RowBlock& block, const Select& select, const Output& output);

}  // namespace weft::federation::sql
