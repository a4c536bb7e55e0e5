#pragma once

#include <cstdio>

#include "federation/sql/driver.h"

namespace weft::federation::sql {

/// Blocks that wait in a file with no name. All are written before the first is read. Throws DatabaseError.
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

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::vector<Size> sizes_;
  size_t read_ = 0;
};

}  // namespace weft::federation::sql
