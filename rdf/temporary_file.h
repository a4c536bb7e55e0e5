#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace weft::rdf {

/// A file in TMPDIR that has no name, so that it goes with the process, however that ends. Safe from many threads.
/// Each call throws Error if it fails.
class TemporaryFile {
 public:
  TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile();

  void write(uint64_t offset, std::string_view bytes) const;
  void read(uint64_t offset, std::span<char> bytes) const;

 private:
  int descriptor_;
};

}  // namespace weft::rdf
