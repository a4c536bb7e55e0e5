#include "federation/sql/scans/unique_keys.h"

#include <numeric>
#include <set>
#include <utility>

namespace weft::federation::sql {
namespace {

/// The sets of columns whose values are spelled alike in every row of a branch.
class SpellingClasses {
 public:
  explicit SpellingClasses(const Branch& branch) {
    for (const auto& [a, b] : branch.joins) {
      if (equality_between(*a.column, *b.column) == Equality::Exact) unite(a, b);
    }
    for (const auto& [a, b] : branch.equal_terms) {
      if (!are_aligned(*a.form, *b.form)) continue;
      for (size_t i = 0; i < a->columns.size(); ++i) unite(a.column(i), b.column(i));
    }
    for (const Branch::Fixed& fixed : branch.fixed_terms) {
      const auto ways = ways_to_give(*fixed.term.form, fixed.value.get());
      if (!ways || ways->size() != 1) continue;
      for (size_t i = 0; i < fixed.term->columns.size(); ++i) {
        const ColumnRef column = fixed.term.column(i);
        unite(column, spelled_as_.emplace(ways->front()[i], column).first->second);
      }
    }
  }

  /// The same for all columns of one class.
  ColumnRef leader(ColumnRef column) const {
    for (auto next = leaders_.find(column); next != leaders_.end(); next = leaders_.find(column)) column = next->second;
    return column;
  }

  /// The leaders of the classes whose spelling the query gives.
  std::set<ColumnRef> fixed() const {
    std::set<ColumnRef> leaders;
    for (const auto& [spelling, column] : spelled_as_) leaders.insert(leader(column));
    return leaders;
  }

 private:
  void unite(ColumnRef a, ColumnRef b) {
    const ColumnRef first = leader(a);
    const ColumnRef second = leader(b);
    if (first != second) leaders_[std::max(first, second)] = std::min(first, second);
  }

  std::map<ColumnRef, ColumnRef> leaders_;
  std::map<std::string, ColumnRef> spelled_as_;
};

/// Whether `test` holds for every column of some key in which equal spellings mean equal values.
template <class Test>
bool holds_on_a_key(const Table& table, const Test& test) {
  return std::ranges::any_of(table.keys, [&](const Table::Key& key) {
    return std::ranges::all_of(key, [&](size_t index) {
      return table.columns[index].equality != Equality::Unrelated && test(&table.columns[index]);
    });
  });
}

void rename_aliases(Branch& branch, const std::vector<size_t>& names) {
  const auto rename = [&](auto&... parts) { ((parts.alias = names[parts.alias]), ...); };
  for (auto& [a, b] : branch.joins) rename(a, b);
  for (auto& [a, b] : branch.equal_terms) rename(a, b);
  for (Branch::Fixed& fixed : branch.fixed_terms) rename(fixed.term);
  for (SymbolicTerm& term : branch.named_graphs) rename(term);
  for (SymbolicTerm& term : branch.terms) rename(term);
  for (auto& [variable, term] : branch.bindings) rename(term);
}

/// Whether it found any to merge. `followed` holds aliases, which it renames too.
bool merge_aliases(Branch& branch, std::vector<size_t>& followed) {
  const SpellingClasses classes(branch);
  std::vector<size_t> kept;
  std::vector<size_t> names;
  std::vector<const Table*> tables;
  for (size_t alias = 0; alias < branch.tables.size(); ++alias) {
    const Table* table = branch.tables[alias];
    const auto same_row = std::ranges::find_if(kept, [&](size_t other) {
      return branch.tables[other] == table && holds_on_a_key(*table, [&](const Column* column) {
               return classes.leader({alias, column}) == classes.leader({other, column});
             });
    });
    names.push_back(same_row - kept.begin());
    if (same_row != kept.end()) continue;
    kept.push_back(alias);
    tables.push_back(table);
  }
  rename_aliases(branch, names);
  for (size_t& alias : followed) alias = names[alias];
  branch.tables = std::move(tables);
  return kept.size() < names.size();
}

}  // namespace

Branch joined(Branch first, Branch second) {
  std::vector<size_t> names(second.tables.size());
  std::iota(names.begin(), names.end(), first.tables.size());
  rename_aliases(second, names);
  const auto append = [&](auto Branch::*list) { std::ranges::move(second.*list, std::back_inserter(first.*list)); };
  append(&Branch::tables);
  append(&Branch::joins);
  append(&Branch::equal_terms);
  append(&Branch::fixed_terms);
  append(&Branch::named_graphs);
  append(&Branch::terms);
  for (const auto& [variable, term] : second.bindings) {
    const auto [bound, is_new] = first.bindings.emplace(variable, term);
    if (!is_new) first.equal_terms.emplace_back(bound->second, term);
  }
  return first;
}

std::vector<size_t> remove_self_joins(Branch& branch) {
  std::vector<size_t> names(branch.tables.size());
  std::iota(names.begin(), names.end(), 0);
  // Two rows that are one have the same foreign keys, so their parents may merge next.
  while (branch.tables.size() > 1 && merge_aliases(branch, names)) continue;
  std::erase_if(branch.equal_terms, [](const auto& pair) {
    const auto& [a, b] = pair;
    return a.alias == b.alias && a->columns == b->columns && are_aligned(*a.form, *b.form);
  });
  return names;
}

bool rows_differ_on(const Branch& branch, std::span<const rdf::Variable> variables) {
  const SpellingClasses classes(branch);
  std::set<ColumnRef> known = classes.fixed();
  for (const rdf::Variable& variable : variables) {
    const SymbolicTerm term = branch.bindings.at(variable);
    if (!is_injective(*term.form)) continue;
    for (size_t i = 0; i < term->columns.size(); ++i) known.insert(classes.leader(term.column(i)));
  }
  std::vector<bool> identified(branch.tables.size());
  for (bool progress = true; std::exchange(progress, false);) {
    for (size_t alias = 0; alias < identified.size(); ++alias) {
      const Table& table = *branch.tables[alias];
      const auto is_known = [&](const Column* column) { return known.contains(classes.leader({alias, column})); };
      if (identified[alias] || !holds_on_a_key(table, is_known)) continue;
      identified[alias] = progress = true;
      for (const Column& column : table.columns) known.insert(classes.leader({alias, &column}));
    }
  }
  return std::ranges::count(identified, false) == 0;
}

}  // namespace weft::federation::sql
