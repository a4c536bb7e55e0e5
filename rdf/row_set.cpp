#include "rdf/row_set.h"

#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "weft/error.h"

namespace weft::rdf {

namespace {

constexpr size_t kCachedSlots = size_t{1} << 13;
constexpr size_t kPrefetchedRows = 96;

}  // namespace

HashedRows::HashedRows(const Batch& batch, std::span<const Variable> variables)
    : columns(batch, variables), hashes(batch.rows) {
  for (size_t row = 0; row < batch.rows; ++row) hashes[row] = columns.hash(row);
}

Selection all_rows(size_t rows) {
  Selection all(rows);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

RowSet::RowSet(std::vector<Variable> variables)
    : rows_(Batch::with_variables(std::move(variables))), arena_(&rows_.new_arena()), slots_(2) {}

// A look-up goes from the slot to the cells and on to their text. Each step is begun for all rows before the next, so
// that their cache misses overlap.
void RowSet::prefetch(const HashedRows& hashed, std::span<const uint32_t> rows) const {
  const size_t mask = slots_.size() - 1;
  for (const uint32_t row : rows) __builtin_prefetch(&slots_[hashed.hashes[row] & mask]);
  std::array<uint32_t, kPrefetchedRows> likely;
  size_t found = 0;
  for (const uint32_t row : rows) {
    size_t at = hashed.hashes[row] & mask;
    while (slots_[at].number != kAbsent && slots_[at].hash != hashed.hashes[row]) at = (at + 1) & mask;
    likely[found] = slots_[at].number;
    found += slots_[at].number != kAbsent ? 1 : 0;
  }
  for (const Column& column : rows_.columns) {
    for (size_t i = 0; i < found; ++i) __builtin_prefetch(&column[likely[i]]);
  }
  for (const Column& column : rows_.columns) {
    for (size_t i = 0; i < found; ++i) prefetch_text(column[likely[i]]);
  }
}

template <class Visit>
void RowSet::for_each_slot(const HashedRows& hashed, std::span<const uint32_t> rows, const Visit& visit) const {
  for (size_t first = 0; first < rows.size(); first += kPrefetchedRows) {
    const size_t end = std::min(rows.size(), first + kPrefetchedRows);
    if (slots_.size() > kCachedSlots) prefetch(hashed, rows.subspan(first, end - first));
    for (size_t i = first; i < end; ++i) visit(i, locate(hashed.columns, rows[i], hashed.hashes[rows[i]]));
  }
}

size_t RowSet::locate(const Columns& columns, size_t row, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  for (size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot slot = slots_[at];
    if (slot.number == kAbsent) return at;
    if (slot.hash != hash) continue;
    size_t column = 0;
    while (column < columns.size() && columns.at(row, column) == rows_.columns[column][slot.number]) ++column;
    if (column == columns.size()) return at;
  }
}

void RowSet::reserve(size_t rows) {
  if (2 * rows <= slots_.size()) return;
  if (rows > kAbsent / 2) throw Error("an operator holds more distinct rows than the limit of 2^31");
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * rows)));
  const size_t mask = slots_.size() - 1;
  for (const Slot slot : old) {
    if (slot.number == kAbsent) continue;
    size_t at = slot.hash & mask;
    while (slots_[at].number != kAbsent) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

std::vector<uint32_t> RowSet::insert(const HashedRows& hashed, std::span<const uint32_t> rows) {
  reserve(size() + rows.size());
  std::vector<uint32_t> numbers(rows.size());
  for_each_slot(hashed, rows, [&](size_t i, size_t at) {
    Slot& slot = slots_[at];
    if (slot.number == kAbsent) {
      slot = {hashed.hashes[rows[i]], static_cast<uint32_t>(rows_.rows++)};
      for (size_t column = 0; column < hashed.columns.size(); ++column)
        rows_.columns[column].push_back(arena_->copy(hashed.columns.at(rows[i], column)));
    }
    numbers[i] = slot.number;
  });
  return numbers;
}

std::vector<uint32_t> RowSet::insert(const Batch& batch) {
  return insert({batch, rows_.variables}, all_rows(batch.rows));
}

Selection RowSet::insert_new(const Batch& batch) {
  size_t next_new = size();
  const std::vector<uint32_t> numbers = insert(batch);
  Selection fresh;
  for (uint32_t row = 0; row < numbers.size(); ++row) {
    if (numbers[row] != next_new) continue;
    fresh.push_back(row);
    ++next_new;
  }
  return fresh;
}

std::vector<uint32_t> RowSet::find(const HashedRows& hashed, std::span<const uint32_t> rows) const {
  std::vector<uint32_t> numbers(rows.size());
  for_each_slot(hashed, rows, [&](size_t i, size_t at) { numbers[i] = slots_[at].number; });
  return numbers;
}

std::vector<uint32_t> RowSet::find(const Batch& batch) const {
  return find({batch, rows_.variables}, all_rows(batch.rows));
}

Selection RowSet::select_present(const Batch& batch) const {
  const std::vector<uint32_t> numbers = find(batch);
  return rows_where(batch.rows, [&](uint32_t row) { return numbers[row] != kAbsent; });
}

size_t RowSet::bytes() const {
  return arena_->bytes() + slots_.size() * sizeof(Slot) + size() * rows_.columns.size() * sizeof(Term);
}

Batch distinct_rows(const Batch& batch, std::vector<Variable> variables) {
  RowSet rows(std::move(variables));
  rows.insert(batch);
  return rows.rows();
}

}  // namespace weft::rdf
