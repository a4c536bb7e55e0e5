#pragma once

#include <bit>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "rdf/arena.h"
#include "rdf/term.h"

namespace weft::rdf {

/// A variable's name, without the question mark.
using Variable = std::string;
using Column = std::vector<Term>;
/// Row numbers of one batch.
using Selection = std::vector<uint32_t>;

/// How many equal solution mappings one row stands for.
__extension__ using Count = unsigned __int128;
/// These two throw rather than wrap.
Count add_counts(Count a, Count b);
Count multiply_counts(Count a, Count b);

/// Solution mappings, a column a variable. A variable without a column is unbound in every row, so two batches of one
/// stream need not have the same columns.
struct Batch {
  size_t rows = 0;
  std::vector<Variable> variables;
  std::vector<Column> columns;  // One for each of `variables`, each `rows` long.
  std::vector<Count> counts;    // Empty when every row counts once.
  /// Whatever holds the text of the terms.
  std::vector<std::shared_ptr<const void>> owners;

  /// No rows yet, and an empty column for each variable.
  static Batch with_variables(std::vector<Variable> variables);

  /// Null when the batch has no column for `variable`.
  const Column* find(std::string_view variable) const;
  /// Looks at column `hint` first, and moves it on: many variables in the order of the columns are found in linear
  /// time.
  const Column* find(std::string_view variable, size_t& hint) const;
  Count count(size_t row) const { return counts.empty() ? 1 : counts[row]; }

  /// Adds the column, or replaces the one that the variable has.
  void set(const Variable& variable, Column column);
  /// A new arena that lives as long as this batch and all that is made from it.
  Arena& new_arena();
  void keep_alive(const Batch& other);
  /// Gathers the owners into one, which makes cutting a large batch into many small ones cheap.
  void share_owners();

  /// The given rows, in the given order.
  Batch take(std::span<const uint32_t> selection) const;
  Batch slice(size_t first_row, size_t row_count) const;
  /// Drops all rows but the given ones, which are in rising order.
  void keep_rows(std::span<const uint32_t> selection);
  /// Drops the columns of all other variables.
  void keep_columns(std::span<const Variable> wanted);
  void append(Batch other);

  /// The cells, and the text that they view.
  size_t bytes() const;
};

bool has_blank_node(const Batch& batch);
/// The same rows with their text copied, so that they keep nothing else alive.
Batch detached(Batch batch);
Column integer_column(std::span<const uint32_t> numbers);

/// The numbers below `rows` that pass the test.
template <class Test>
Selection rows_where(size_t rows, const Test& test) {
  Selection selection;
  selection.reserve(rows);
  for (uint32_t row = 0; row < rows; ++row) {
    if (test(row)) selection.push_back(row);
  }
  return selection;
}

/// The selected values, or none of none.
template <class T>
std::vector<T> gather(const std::vector<T>& values, std::span<const uint32_t> selection) {
  std::vector<T> taken(values.empty() ? 0 : selection.size());
  for (size_t i = 0; i < taken.size(); ++i) taken[i] = values[selection[i]];
  return taken;
}

/// Some variables of a batch, in a fixed order. Those that it lacks read as unbound. The batch must outlive this.
class Columns {
 public:
  Columns(const Batch& batch, std::span<const Variable> variables);

  size_t size() const { return columns_.size(); }
  Term at(size_t row, size_t column) const { return columns_[column] != nullptr ? columns_[column][row] : Term(); }

  uint32_t hash(size_t row) const {
    uint64_t hash = 0;
    for (size_t i = 0; i < size(); ++i) hash = (std::rotl(hash, 26) ^ at(row, i).hash()) * 0xD6E8FEB86659FD93ULL;
    return static_cast<uint32_t>(hash >> 32);
  }
  bool equals(size_t row, const Columns& other, size_t other_row) const {
    for (size_t i = 0; i < size(); ++i) {
      if (!(at(row, i) == other.at(other_row, i))) return false;
    }
    return true;
  }

 private:
  std::vector<const Term*> columns_;
};

}  // namespace weft::rdf
