#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

struct gzFile_s;
struct ZSTD_DCtx_s;

namespace weft::rdf {

/// The bytes of a file: unpacked if it holds gzip, or if its name ends in .zst.
class InputFile {
 public:
  /// What each method throws. It gives the cause, without the file's name.
  struct Fault : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  explicit InputFile(const std::filesystem::path& file);
  /// Returns how many bytes it has filled in: 0 only at the end.
  size_t read(std::span<char> bytes);

 private:
  size_t read_stored(std::span<char> bytes);

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> zstd_;
  std::vector<char> packed_;
  std::span<const char> unread_;
  /// Also before the first, for an empty file is one that was cut.
  bool is_in_frame_ = true;
};

}  // namespace weft::rdf
