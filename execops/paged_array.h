#pragma once

#include <array>
#include <memory>
#include <vector>

#include "execops/memory.h"
#include "rdf/temporary_file.h"

namespace weft::execops {

/// Any number of numbers, at first all 0, in a temporary file behind a cache. One thread at a time.
class PagedArray {
 public:
  PagedArray(size_t cache_bytes, MemoryAccount& memory);

  uint32_t get(size_t index) { return page_of(index).numbers[index % kPageNumbers]; }
  /// Returns what was there.
  uint32_t exchange(size_t index, uint32_t number);

 private:
  // Access is at random, so a larger page would only make a miss dearer.
  static constexpr size_t kPageNumbers = 128;
  struct Page {
    size_t number = SIZE_MAX;
    bool is_changed = false;
    std::array<uint32_t, kPageNumbers> numbers{};
  };

  Page& page_of(size_t index);

  rdf::TemporaryFile file_;
  uint64_t file_bytes_ = 0;
  /// Page n can only be at n modulo the size. Null until it is used.
  std::vector<std::unique_ptr<Page>> cache_;
  Reservation reservation_;
};

}  // namespace weft::execops
