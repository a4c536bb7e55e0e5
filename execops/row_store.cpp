#include "execops/row_store.h"

#include <utility>

#include "weft/error.h"

namespace weft::execops {

using rdf::Batch;

namespace {

constexpr size_t kSmallPiece = RowStore::kChunkRows / 4;
constexpr double kCopyingPressure = 1.0 / 8;
constexpr size_t kPrefetchDistance = 32;

}  // namespace

rdf::Column RowStore::Cells::gather(std::span<const uint32_t> ids) const {
  rdf::Column column(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    if (i + kPrefetchDistance < ids.size()) __builtin_prefetch(&(*this)[ids[i + kPrefetchDistance]]);
    column[i] = (*this)[ids[i]];
  }
  return column;
}

std::vector<Batch> RowStore::pieces_of(Batch batch, const MemoryAccount& memory) {
  if (batch.rows < kSmallPiece || memory.pressure() > kCopyingPressure) {
    batch = rdf::detached(std::move(batch));
    for (rdf::Column& column : batch.columns) column.shrink_to_fit();
  }
  std::vector<Batch> pieces;
  const size_t rows = batch.rows;
  for (size_t first = 0; first < rows; first += kChunkRows)
    pieces.push_back(rows <= kChunkRows ? std::exchange(batch, {}) : batch.slice(first, kChunkRows));
  return pieces;
}

uint32_t RowStore::add(Batch piece) {
  const bool is_small = piece.rows < kSmallPiece;
  // Only the last chunk is added to, so that ids rise in the order of arrival.
  if (!is_small || !is_last_open_ || chunks_.back().rows + piece.rows > kChunkRows) {
    if (chunks_.size() + 1 >= size_t{1} << (32 - kRowBits))
      throw Error("an operator holds too many rows in memory; lower 'memory_limit'");
    is_last_open_ = is_small;
    chunks_.emplace_back();
  }
  const size_t number = chunks_.size() - 1;
  Batch& chunk = chunks_.back();
  const auto first = static_cast<uint32_t>(number * kChunkRows + chunk.rows);
  rows_ += piece.rows;
  has_counts_ |= !piece.counts.empty();
  owners_->keep_alive(piece);
  piece.owners.clear();
  chunk.append(std::move(piece));
  for (size_t i = 0; i < chunk.variables.size(); ++i) {
    std::vector<const rdf::Term*>& columns = cells_[chunk.variables[i]].chunks_;
    columns.resize(chunks_.size());
    columns[number] = chunk.columns[i].data();
  }
  return first;
}

const RowStore::Cells* RowStore::find(const rdf::Variable& variable) const {
  const auto found = cells_.find(variable);
  return found != cells_.end() ? &found->second : nullptr;
}

rdf::Selection RowStore::ids() const {
  rdf::Selection all;
  all.reserve(rows_);
  for (size_t chunk = 0; chunk < chunks_.size(); ++chunk) {
    for (size_t row = 0; row < chunks_[chunk].rows; ++row)
      all.push_back(static_cast<uint32_t>(chunk * kChunkRows + row));
  }
  return all;
}

Batch RowStore::take(std::span<const uint32_t> ids, std::span<const rdf::Variable> variables) const {
  Batch taken{.rows = ids.size(), .variables = {variables.begin(), variables.end()}, .owners = {owners_}};
  for (const rdf::Variable& variable : variables) {
    const Cells* cells = find(variable);
    taken.columns.push_back(cells != nullptr ? cells->gather(ids) : rdf::Column(ids.size()));
  }
  return taken;
}

Batch RowStore::take(std::span<const uint32_t> ids) const {
  Batch taken{.rows = ids.size(), .owners = {owners_}};
  for (const auto& [variable, cells] : cells_) {
    taken.variables.push_back(variable);
    taken.columns.push_back(cells.gather(ids));
  }
  for (size_t i = 0; i < ids.size() && has_counts_; ++i) taken.counts.push_back(count(ids[i]));
  return taken;
}

}  // namespace weft::execops
