#pragma once

#include <memory>
#include <string>

#include "rdf/temporary_file.h"

namespace weft::federation {

/// A temporary file that is written to its end, and then read from its start, through a buffer. Throws Error.
class SequentialFile {
 public:
  void write(const void* bytes, size_t size);
  /// False at the end of the file.
  bool read(void* bytes, size_t size);

 private:
  void flush();

  std::unique_ptr<rdf::TemporaryFile> file_ = std::make_unique<rdf::TemporaryFile>();
  std::string buffer_;
  bool is_read_ = false;
  uint64_t written_ = 0, fetched_ = 0;
  size_t used_ = 0;  // Of the buffer, while the file is read.
};

}  // namespace weft::federation
