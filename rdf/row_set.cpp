#include "rdf/row_set.h"

#include <bit>
#include <utility>

#include "weft/error.h"

namespace weft::rdf {

RowSet::RowSet(std::vector<Variable> variables)
    : rows_(Batch::with_variables(std::move(variables))), arena_(&rows_.new_arena()), slots_(2) {}

std::vector<uint32_t> RowSet::hash_and_prefetch(const Columns& columns, size_t rows) const {
  std::vector<uint32_t> hashes(rows);
  for (size_t row = 0; row < rows; ++row) {
    hashes[row] = columns.hash(row);
    __builtin_prefetch(&slots_[hashes[row] & (slots_.size() - 1)]);
  }
  return hashes;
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

std::vector<uint32_t> RowSet::insert(const Batch& batch) {
  reserve(size() + batch.rows);
  const Columns columns(batch, rows_.variables);
  std::vector<uint32_t> numbers = hash_and_prefetch(columns, batch.rows);
  for (size_t row = 0; row < batch.rows; ++row) {
    const uint32_t hash = numbers[row];
    Slot& slot = slots_[locate(columns, row, hash)];
    if (slot.number == kAbsent) {
      slot = {hash, static_cast<uint32_t>(rows_.rows++)};
      for (size_t i = 0; i < columns.size(); ++i) rows_.columns[i].push_back(arena_->copy(columns.at(row, i)));
    }
    numbers[row] = slot.number;
  }
  return numbers;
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

std::vector<uint32_t> RowSet::find(const Batch& batch) const {
  const Columns columns(batch, rows_.variables);
  std::vector<uint32_t> numbers = hash_and_prefetch(columns, batch.rows);
  for (size_t row = 0; row < batch.rows; ++row) numbers[row] = slots_[locate(columns, row, numbers[row])].number;
  return numbers;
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
