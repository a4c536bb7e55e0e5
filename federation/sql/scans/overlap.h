#pragma once

#include <span>

#include "federation/sql/scans/branch.h"

/// Which branches of the same patterns may give the same solution.
namespace weft::federation::sql {

using BranchGroup = std::vector<const Branch*>;

/// Groups that agree on each of `variables` that is a constant in all the branches.
std::vector<BranchGroup> by_constants(const BranchGroup& branches, std::span<const rdf::Variable> variables);
BranchGroup group_of(std::span<const Branch> branches);

/// For each branch: false only if no other gives one of its solutions.
std::vector<bool> overlapping(std::span<const Branch> branches);

}  // namespace weft::federation::sql
