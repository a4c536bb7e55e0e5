#include "rdf/batch.h"

#include <algorithm>
#include <utility>

#include "weft/error.h"

namespace weft::rdf {
namespace {

[[noreturn]] void too_many_rows() { throw Error("the query counts more solutions than the limit of 2^128 - 1"); }

/// Searches in a circle from `place`, and leaves that at what it finds.
bool find_from(std::span<const Variable> variables, std::string_view variable, size_t& place) {
  for (size_t tried = 0; tried < variables.size(); ++tried, ++place) {
    if (place >= variables.size()) place = 0;
    if (variables[place] == variable) return true;
  }
  return false;
}

template <class T>
void compact(std::vector<T>& values, std::span<const uint32_t> selection) {
  for (size_t i = 0; i < selection.size(); ++i) values[i] = values[selection[i]];
  values.resize(selection.size());
}

}  // namespace

Count add_counts(Count a, Count b) {
  if (__builtin_add_overflow(a, b, &a)) too_many_rows();
  return a;
}

Count multiply_counts(Count a, Count b) {
  if (__builtin_mul_overflow(a, b, &a)) too_many_rows();
  return a;
}

Batch Batch::with_variables(std::vector<Variable> variables) {
  Batch batch;
  batch.columns.resize(variables.size());
  batch.variables = std::move(variables);
  return batch;
}

const Column* Batch::find(std::string_view variable) const {
  size_t hint = 0;
  return find(variable, hint);
}

const Column* Batch::find(std::string_view variable, size_t& hint) const {
  return find_from(variables, variable, hint) ? &columns[hint++] : nullptr;
}

void Batch::set(const Variable& variable, Column column) {
  const size_t index = std::ranges::find(variables, variable) - variables.begin();
  if (index == variables.size()) {
    variables.push_back(variable);
    columns.emplace_back();
  }
  columns[index] = std::move(column);
}

Arena& Batch::new_arena() {
  const auto arena = std::make_shared<Arena>();
  owners.push_back(arena);
  return *arena;
}

void Batch::keep_alive(const Batch& other) {
  // Batches that follow one another mostly share their owners; looking further back would be quadratic.
  constexpr size_t kLookBack = 8;
  for (const auto& owner : other.owners) {
    const auto recent = std::span(owners).last(std::min(kLookBack, owners.size()));
    if (std::ranges::find(recent, owner) == recent.end()) owners.push_back(owner);
  }
}

void Batch::share_owners() {
  if (owners.size() > 1) owners = {std::make_shared<decltype(owners)>(std::move(owners))};
}

Batch Batch::take(std::span<const uint32_t> selection) const {
  Batch taken{.rows = selection.size(), .variables = variables, .owners = owners};
  taken.columns.reserve(columns.size());
  for (const Column& column : columns) taken.columns.push_back(gather(column, selection));
  if (!counts.empty()) taken.counts = gather(counts, selection);
  return taken;
}

Batch Batch::slice(size_t first_row, size_t row_count) const {
  Batch part{.rows = std::min(row_count, rows - first_row), .variables = variables, .owners = owners};
  part.columns.reserve(columns.size());
  for (const Column& column : columns) {
    part.columns.emplace_back(column.data() + first_row, column.data() + first_row + part.rows);
  }
  if (!counts.empty()) part.counts.assign(counts.data() + first_row, counts.data() + first_row + part.rows);
  return part;
}

void Batch::keep_rows(std::span<const uint32_t> selection) {
  if (selection.size() == rows) return;
  for (Column& column : columns) compact(column, selection);
  if (!counts.empty()) compact(counts, selection);
  rows = selection.size();
}

void Batch::keep_columns(std::span<const Variable> wanted) {
  size_t kept = 0;
  for (size_t i = 0, hint = 0; i < variables.size(); ++i) {
    if (!find_from(wanted, variables[i], hint)) continue;
    std::swap(variables[kept], variables[i]);
    std::swap(columns[kept++], columns[i]);
  }
  variables.resize(kept);
  columns.resize(kept);
}

void Batch::append(Batch other) {
  if (rows == 0 && variables.empty()) {
    *this = std::move(other);
    return;
  }
  size_t hint = 0;
  for (const Variable& variable : other.variables) {
    if (find(variable, hint) == nullptr) set(variable, Column(rows));
  }
  for (size_t i = 0; i < variables.size(); ++i) {
    if (const Column* more = other.find(variables[i], hint))
      columns[i].insert(columns[i].end(), more->begin(), more->end());
    columns[i].resize(rows + other.rows);
  }
  if (!counts.empty() || !other.counts.empty()) {
    counts.resize(rows, 1);
    counts.insert(counts.end(), other.counts.begin(), other.counts.end());
    counts.resize(rows + other.rows, 1);
  }
  rows += other.rows;
  keep_alive(other);
}

size_t Batch::bytes() const {
  size_t total = counts.size() * sizeof(Count) + columns.size() * rows * sizeof(Term);
  for (const Column& column : columns) {
    for (const Term term : column) total += term.text().size() + (term.has_suffix() ? term.suffix().size() : 0);
  }
  return total;
}

bool has_blank_node(const Batch& batch) {
  return std::ranges::any_of(batch.columns,
                             [](const Column& column) { return std::ranges::any_of(column, &Term::is_blank); });
}

Batch detached(Batch batch) {
  const auto until_copied = std::exchange(batch.owners, {});
  Arena& arena = batch.new_arena();
  for (Column& column : batch.columns) {
    for (Term& term : column) term = arena.copy(term);
  }
  return batch;
}

Column integer_column(std::span<const uint32_t> numbers) {
  Column column(numbers.size());
  std::ranges::transform(numbers, column.begin(), Term::integer);
  return column;
}

Columns::Columns(const Batch& batch, std::span<const Variable> variables) {
  columns_.reserve(variables.size());
  size_t hint = 0;
  for (const Variable& variable : variables) {
    const Column* column = batch.find(variable, hint);
    columns_.push_back(column != nullptr ? column->data() : nullptr);
  }
}

}  // namespace weft::rdf
