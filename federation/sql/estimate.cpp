#include "federation/sql/estimate.h"

#include <cmath>

#include "federation/sql/scans/unfolding.h"
#include "federation/summary/value_set.h"

namespace weft::federation::sql {
namespace {

/// How many different terms the rows of its table give. Where nothing is known, it guesses ten rows a value.
double variety(const Branch& branch, SymbolicTerm term) {
  const Table& table = *branch.tables[term.alias];
  const double rows = std::max(1.0, table.rows);
  const auto covered = [&](const Table::Key& key) {
    return std::ranges::all_of(key,
                               [&](size_t i) { return std::ranges::count(term->columns, &table.columns[i]) != 0; });
  };
  if (std::ranges::any_of(table.keys, covered)) return rows;
  double product = 1;
  for (const Column* column : term->columns)
    product *= std::max(1.0, column->distinct_values > 0 ? column->distinct_values : rows / 10);
  return std::min(rows, product);
}

double count_rows(const Branch& branch) {
  double rows = 0;  // A reference mostly joins each row of the larger table with one of the smaller.
  for (const Table* table : branch.tables) rows = std::max(rows, table->rows);
  for (const SymbolicTerm term : branch.terms) {
    for (const Column* column : term->columns) rows *= 1 - column->null_share;
  }
  for (const Branch::Fixed& fixed : branch.fixed_terms) rows /= variety(branch, fixed.term);
  return std::max(1.0, std::round(rows));
}

void add_values(const TermTemplate& form, ValueSet& values) {
  values.has_blank_nodes |= form.kind == TermKind::Blank;
  values.has_literals |= form.kind == TermKind::Literal;
  if (form.kind != TermKind::Iri) return;
  if (form.is_constant()) return values.add_prefix(form.constant->text());
  values.add_prefix(form.texts[0]);
  if (form.checks_iri) values.add_prefix(form.base + form.texts[0]);
}

std::shared_ptr<const PatternValues> values_of(const std::vector<Branch>& branches,
                                               const sparql::TriplePattern& pattern) {
  auto values = std::make_shared<PatternValues>();
  const std::vector<const sparql::Slot*> slots = pattern.slots();
  for (size_t i = 0; i < values->at.size(); ++i) {
    if (slots[i]->variable() == nullptr) values->at[i] = ValueSet::anything();
    for (size_t next = 0; slots[i]->variable() != nullptr && next < branches.size(); ++next)
      add_values(*branches[next].bindings.at(*slots[i]->variable()).form, values->at[i]);
  }
  return values;
}

}  // namespace

Estimate estimate(const MappedDatabase& database, const sparql::TriplePattern& pattern, bool with_values) {
  Estimate total;
  const std::vector<Branch> branches = *unfold(database, {&pattern, 1});
  for (const Branch& branch : branches) {
    const double rows = count_rows(branch);
    const auto values = [&](const sparql::Slot& slot) {
      return slot.variable() != nullptr ? std::min(rows, variety(branch, branch.bindings.at(*slot.variable()))) : 1;
    };
    total.rows += rows;
    total.subjects += values(pattern.subject);
    total.objects += values(pattern.object);
  }
  if (with_values) total.values = values_of(branches, pattern);
  return total;
}

}  // namespace weft::federation::sql
