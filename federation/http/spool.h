#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "rdf/temporary_file.h"

namespace weft::federation {

/// Bytes that have arrived and wait to be read: the first few megabytes in memory, the rest in a file with no name.
/// A transfer therefore never pauses, so a slow reader ties up neither a connection nor the server's thread.
class Spool {
 public:
  /// Throws Error when the disk is full.
  void write(std::string_view bytes);
  /// The oldest bytes; empty if none wait.
  std::string read();
  bool empty() const { return memory_.empty() && read_offset_ == write_offset_; }

 private:
  std::string memory_;
  std::optional<rdf::TemporaryFile> file_;
  uint64_t read_offset_ = 0;
  uint64_t write_offset_ = 0;
};

}  // namespace weft::federation
