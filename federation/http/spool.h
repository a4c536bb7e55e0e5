#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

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
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  off_t read_offset_ = 0;
  off_t write_offset_ = 0;
};

}  // namespace weft::federation
