#pragma once

#include <cstdio>
#include <memory>

namespace weft::federation {

/// A file in TMPDIR that has no name. It is written to its end, and then read from its start. Throws Error.
class TemporaryFile {
 public:
  TemporaryFile();

  void write(const void* bytes, size_t size);
  /// False at the end of the file.
  bool read(void* bytes, size_t size);

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  bool is_read_ = false;
};

}  // namespace weft::federation
