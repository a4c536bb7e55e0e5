#include "federation/sql/translation/known_rows.h"

#include "federation/sql/scans/unique_keys.h"

namespace weft::federation::sql {

KnownRows KnownRows::incomplete() {
  KnownRows rows;
  rows.complete_ = false;
  return rows;
}

void KnownRows::join(const KnownRows& other) {
  branch_ = joined(std::move(branch_), other.branch_);
  aliases_.insert(aliases_.end(), other.aliases_.begin(), other.aliases_.end());
  complete_ &= other.complete_;
}

void KnownRows::keep_variables(const sparql::VariableSet& variables) {
  std::erase_if(branch_.bindings, [&](const auto& binding) { return !variables.contains(binding.first); });
}

std::vector<Sql> KnownRows::aliases_for(const Branch& branch) const {
  std::vector<Sql> aliases(branch.tables.size());
  if (aliases_.empty()) return aliases;
  Branch both = joined(branch_, branch);
  const std::vector<size_t> rows = remove_self_joins(both);
  for (size_t i = 0; i < aliases.size(); ++i) {
    const size_t first = std::ranges::find(rows, rows[aliases_.size() + i]) - rows.begin();
    if (first < aliases_.size()) aliases[i] = aliases_[first];
  }
  return aliases;
}

bool KnownRows::rows_differ() const {
  std::vector<rdf::Variable> variables;
  variables.reserve(branch_.bindings.size());
  for (const auto& binding : branch_.bindings) variables.push_back(binding.first);
  return complete_ && rows_differ_on(branch_, variables);
}

}  // namespace weft::federation::sql
