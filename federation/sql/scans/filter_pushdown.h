#pragma once

#include "federation/sql/scans/branch.h"
#include "federation/sql/select.h"
#include "sparql/expression.h"

namespace weft::federation::sql {

/// Conditions that hold for every row of the branch whose solution passes the filters. Other rows may meet them too.
/// Nothing if no solution can pass.
std::optional<std::vector<Condition>> push_filters(const Branch& branch, std::span<const sparql::ExprPtr> filters,
                                                   const Dialect& dialect);

}  // namespace weft::federation::sql
