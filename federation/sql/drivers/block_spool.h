#pragma once

#include "federation/sequential_file.h"
#include "federation/sql/row_block.h"

namespace weft::federation::sql {

/// Blocks that wait in a file with no name. All are written before the first is read.
class BlockSpool {
 public:
  void write(const RowBlock& block);
  /// The oldest.
  void read(RowBlock& block);
  bool empty() const { return read_ == sizes_.size(); }

 private:
  struct Size {
    size_t width, rows, bytes;
  };

  std::optional<SequentialFile> file_;
  std::vector<Size> sizes_;
  size_t read_ = 0;
};

}  // namespace weft::federation::sql
