#pragma once

#include "federation/sql/scans/branch.h"

/// What the keys of its tables say about a branch.
namespace weft::federation::sql {

/// The rows of both that agree on the variables that both bind. The aliases of `second` follow those of `first`.
Branch joined(Branch first, Branch second);

/// Makes one alias of any two that must be the same row. Returns the new alias of each old one.
std::vector<size_t> remove_self_joins(Branch& branch);

/// True only if no two of the branch's rows agree on these variables.
bool rows_differ_on(const Branch& branch, std::span<const rdf::Variable> variables);

}  // namespace weft::federation::sql
