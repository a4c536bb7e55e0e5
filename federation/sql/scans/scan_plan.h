#pragma once

#include "federation/source.h"
#include "federation/sql/scans/branch.h"
#include "federation/sql/select.h"

namespace weft::federation::sql {

/// How the rows of a statement give the solutions of one branch.
struct Output {
  /// Only the demands that the statement does not enforce, and only the bindings that are needed.
  Branch remainder;
  /// A row with a NULL in one of these gives none.
  std::vector<ColumnRef> required;
  /// Whether a solution may come twice, or from another output too. Then it has all its bindings.
  bool may_repeat = false;
};

/// One statement, before any keys are added to it.
struct Scan {
  Select select;
  /// One for each variable of the request's keys.
  std::vector<SymbolicTerm> key_terms;
  std::vector<Output> outputs;
};

/// Branches that read the same rows share a scan.
std::vector<Scan> plan_scans(const std::vector<Branch>& branches, const Request& request, const Dialect& dialect);

}  // namespace weft::federation::sql
