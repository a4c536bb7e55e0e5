#include "federation/sql/block_spool.h"

namespace weft::federation::sql {
namespace {

void check(bool succeeded) {
  if (succeeded) return;
  throw DatabaseError(DatabaseError::Cause::Other,
                      "sent rows that cannot be kept in a temporary file: " + std::generic_category().message(errno));
}

}  // namespace

void BlockSpool::write(const RowBlock& block) {
  if (block.rows == 0) return;
  if (!file_) file_.reset(std::tmpfile());
  check(file_ != nullptr);
  const auto put = [&](const auto& items) {
    check(std::fwrite(items.data(), sizeof items[0], items.size(), file_.get()) == items.size());
  };
  put(block.text);
  put(block.cells);
  sizes_.push_back({block.width, block.rows, block.text.size()});
}

void BlockSpool::read(RowBlock& block) {
  if (read_ == 0) check(std::fseek(file_.get(), 0, SEEK_SET) == 0);
  const Size size = sizes_[read_++];
  const auto get = [&](auto& items, size_t count) {
    items.resize(count);
    check(std::fread(items.data(), sizeof items[0], count, file_.get()) == count);
  };
  block.width = size.width;
  block.rows = size.rows;
  get(block.text, size.bytes);
  get(block.cells, size.width * size.rows);
}

}  // namespace weft::federation::sql
