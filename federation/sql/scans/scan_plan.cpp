#include "federation/sql/scans/scan_plan.h"

#include "federation/sql/scans/filter_pushdown.h"
#include "federation/sql/scans/overlap.h"
#include "federation/sql/scans/term_search.h"
#include "federation/sql/scans/unique_keys.h"

namespace weft::federation::sql {
namespace {

template <class Item>
void add_once(std::vector<Item>& items, const std::type_identity_t<Item>& item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

void add_columns(std::vector<ColumnRef>& columns, SymbolicTerm term) {
  for (size_t i = 0; i < term->columns.size(); ++i) add_once(columns, term.column(i));
}

bool has_checks(const Branch& remainder) {
  return !remainder.equal_terms.empty() || !remainder.fixed_terms.empty() || !remainder.named_graphs.empty();
}

/// Whether SQL's DISTINCT over its columns keeps each term exactly once.
bool distinct_is_exact(SymbolicTerm term) {
  return is_injective(*term.form) &&
         std::ranges::all_of(term->columns, [](const Column* column) { return column->equality == Equality::Exact; });
}

/// Makes the scan of one branch, with one output. It has no columns yet.
class BranchPlanner {
 public:
  BranchPlanner(const Branch& branch, const Request& request) : branch_(branch), request_(request) {}

  Scan plan(const std::vector<Condition>& filters, bool overlaps_others) && {
    scan_.select.tables = branch_.tables;
    output_.remainder.named_graphs = branch_.named_graphs;
    for (const auto& [child, parent] : branch_.joins) equate(child, parent, ColumnsEqual::As::Stored);
    for (const auto& [a, b] : branch_.equal_terms) equate(a, b);
    for (const Branch::Fixed& fixed : branch_.fixed_terms) fix(fixed);
    for (const Condition& condition : filters) add_once(scan_.select.conditions, condition);
    if (request_.keys) {
      for (const rdf::Variable& variable : request_.keys->variables)
        scan_.key_terms.push_back(branch_.bindings.at(variable));
    }
    for (const SymbolicTerm term : branch_.terms) add_columns(output_.required, term);
    std::erase_if(output_.required,
                  [&](ColumnRef column) { return !column->nullable || std::ranges::count(compared_, column) != 0; });
    remove_repeats(overlaps_others);
    scan_.outputs.push_back(std::move(output_));
    return std::move(scan_);
  }

 private:
  void equate(ColumnRef a, ColumnRef b, ColumnsEqual::As as) {
    if (a == b) return add_once(output_.required, a);
    if (a->read_as.empty() && b->read_as.empty() && equality_between(*a.column, *b.column) == Equality::Exact) {
      as = ColumnsEqual::As::Read;  // The two mean the same here, and need not both be written.
      if (a < b) std::swap(a, b);
    }
    add_once(scan_.select.conditions, ColumnsEqual{a, b, as});
    compared_.insert(compared_.end(), {a, b});
  }

  void equate(SymbolicTerm a, SymbolicTerm b) {
    const bool aligned = are_aligned(*a.form, *b.form);
    bool exact = aligned;
    for (size_t i = 0; aligned && i < a->columns.size(); ++i) {
      equate(a.column(i), b.column(i), ColumnsEqual::As::Read);
      exact = exact && equality_between(*a->columns[i], *b->columns[i]) == Equality::Exact;
    }
    if (!exact) output_.remainder.equal_terms.emplace_back(a, b);
  }

  void fix(const Branch::Fixed& fixed) {
    TermSearch search({fixed.term});
    const rdf::Term value = fixed.value.get();
    const bool added = search.add({&value, 1}) == TermSearch::Outcome::Added;
    if (added && !search.condition().columns.empty()) {
      add_once(scan_.select.conditions, search.condition());
      compared_.insert(compared_.end(), search.condition().columns.begin(), search.condition().columns.end());
    }
    if (!added || !search.is_exact()) output_.remainder.fixed_terms.push_back(fixed);
  }

  /// By the tables' keys if it can, else by DISTINCT, else in memory.
  void remove_repeats(bool overlaps_others) {
    auto& bindings = output_.remainder.bindings = branch_.bindings;
    const auto drop_unwanted = [&] {
      std::erase_if(bindings,
                    [&](const auto& binding) { return std::ranges::count(request_.variables, binding.first) == 0; });
    };
    if (request_.distinct) drop_unwanted();
    std::vector<rdf::Variable> variables;
    bool exact = !has_checks(output_.remainder);
    for (const auto& [variable, term] : bindings) {
      variables.push_back(variable);
      exact = exact && distinct_is_exact(term);
    }
    const bool unique = rows_differ_on(branch_, variables);
    scan_.select.distinct = !unique && exact;
    const bool repeats = overlaps_others || (!unique && !exact);
    // Under `distinct`, the caller removes repeats anyway.
    output_.may_repeat = repeats && !request_.distinct;
    if (!output_.may_repeat && !scan_.select.distinct) drop_unwanted();
    if ((unique || exact) && !has_checks(output_.remainder)) scan_.select.limit = request_.limit;
  }

  const Branch& branch_;
  const Request& request_;
  Scan scan_;
  Output output_;
  std::vector<ColumnRef> compared_;  // A NULL in these fails a condition already.
};

bool read_same_rows(const Scan& a, const Scan& b) {
  return a.select.tables == b.select.tables && !a.select.distinct && !b.select.distinct &&
         a.select.conditions == b.select.conditions && a.key_terms == b.key_terms;
}

/// Leaves to the database the NULLs that all outputs refuse, and selects what the outputs read.
void complete(Scan& scan) {
  Select& select = scan.select;
  for (const ColumnRef column : std::vector(scan.outputs.front().required)) {
    const auto requires_it = [&](const Output& output) { return std::ranges::count(output.required, column) != 0; };
    if (!std::ranges::all_of(scan.outputs, requires_it)) continue;
    select.conditions.emplace_back(IsNotNull{column});
    for (Output& output : scan.outputs) std::erase(output.required, column);
  }
  for (const Output& output : scan.outputs) {
    const Branch& remainder = output.remainder;
    for (const auto& [variable, term] : remainder.bindings) add_columns(select.columns, term);
    for (const auto& [a, b] : remainder.equal_terms) {
      add_columns(select.columns, a);
      add_columns(select.columns, b);
    }
    for (const Branch::Fixed& fixed : remainder.fixed_terms) add_columns(select.columns, fixed.term);
    for (const SymbolicTerm graph : remainder.named_graphs) add_columns(select.columns, graph);
    for (const ColumnRef column : output.required) add_once(select.columns, column);
  }
  // One output that takes every row is enough to reach the limit.
  if (std::ranges::none_of(scan.outputs, [](const Output& output) { return output.required.empty(); }))
    select.limit.reset();
  std::ranges::sort(select.columns);
  if (select.distinct && select.columns.empty()) {
    select.distinct = false;
    select.limit = 1;
  }
}

/// Where all the solutions of each output are the same, their number is enough.
void count_if_possible(Scan& scan) {
  const auto has_equal_solutions = [](const Output& output) {
    const auto is_constant = [](const auto& binding) { return binding.second->is_constant(); };
    return !output.may_repeat && !has_checks(output.remainder) &&
           std::ranges::all_of(output.remainder.bindings, is_constant);
  };
  if (scan.select.distinct || scan.select.limit || !std::ranges::all_of(scan.outputs, has_equal_solutions)) return;
  scan.select.columns.clear();
  for (const Output& output : scan.outputs) add_once(scan.select.counted, output.required);
}

}  // namespace

std::vector<Scan> plan_scans(const std::vector<Branch>& branches, const Request& request, const Dialect& dialect) {
  std::vector<Scan> scans;
  const std::vector<bool> overlaps = overlapping(branches);
  for (const Branch& branch : branches) {
    const std::optional<std::vector<Condition>> filters = push_filters(branch, request.filters, dialect);
    if (!filters) continue;
    Scan scan = BranchPlanner(branch, request).plan(*filters, overlaps[&branch - branches.data()]);
    // From the last, since the branches of a table come together.
    const auto shared =
        std::find_if(scans.rbegin(), scans.rend(), [&](const Scan& other) { return read_same_rows(scan, other); });
    if (shared == scans.rend()) {
      scans.push_back(std::move(scan));
    } else {
      shared->outputs.push_back(std::move(scan.outputs.front()));
      if (!scan.select.limit) shared->select.limit.reset();
    }
  }
  for (Scan& scan : scans) {
    complete(scan);
    if (request.counts && !request.distinct && !request.keys) count_if_possible(scan);
  }
  return scans;
}

}  // namespace weft::federation::sql
