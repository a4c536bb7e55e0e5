#include "federation/sql/drivers/block_spool.h"

namespace weft::federation::sql {

void BlockSpool::write(const RowBlock& block) {
  if (block.rows == 0) return;
  if (!file_) file_.emplace();
  file_->write(block.text.data(), block.text.size());
  file_->write(block.cells.data(), block.cells.size() * sizeof(RowBlock::Cell));
  sizes_.push_back({block.width, block.rows, block.text.size()});
}

void BlockSpool::read(RowBlock& block) {
  const Size size = sizes_[read_++];
  block.width = size.width;
  block.rows = size.rows;
  block.text.resize(size.bytes);
  block.cells.resize(size.width * size.rows);
  file_->read(block.text.data(), block.text.size());
  file_->read(block.cells.data(), block.cells.size() * sizeof(RowBlock::Cell));
}

}  // namespace weft::federation::sql
