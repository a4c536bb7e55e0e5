#pragma once

#include <optional>

#include "federation/sql/schema.h"

namespace weft::federation::sql {

/// Rows of a result, each value in its canonical spelling.
struct RowBlock {
  struct Cell {
    size_t end = 0;                 // In `text`; it begins where the one before it ends.
    std::optional<ValueType> type;  // Nothing for NULL.
  };

  size_t width = 0;
  size_t rows = 0;
  std::string text;
  std::vector<Cell> cells;

  void clear() {
    rows = 0;
    text.clear();
    cells.clear();
  }
  /// Makes a cell of what was appended to `text` since the last one.
  void end_cell(std::optional<ValueType> type) { cells.push_back({text.size(), type}); }
  /// Whether it holds `wanted` rows, or fewer that are very long.
  bool is_full(size_t wanted) const { return rows >= wanted || text.size() >= (size_t{8} << 20); }

  std::optional<ValueType> type(size_t row, size_t column) const { return cells[row * width + column].type; }
  std::string_view spelling(size_t row, size_t column) const {
    const size_t cell = row * width + column;
    return {text.data() + (cell == 0 ? 0 : cells[cell - 1].end), text.data() + cells[cell].end};
  }
};

}  // namespace weft::federation::sql
