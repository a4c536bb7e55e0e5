#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "execops/memory.h"
#include "rdf/temporary_file.h"

namespace weft::execops {

/// Where one operator keeps rows, in memory and on disk, and what it has to report. Safe from many threads.
class Workspace {
 public:
  struct Extent {
    uint64_t offset;
    size_t size, room;
  };

  explicit Workspace(MemoryAccount& query_memory) : memory_(&query_memory) {}

  MemoryAccount& memory() { return memory_; }
  size_t peak_memory() const { return memory_.peak(); }

  Extent write(std::string_view bytes);
  /// Its room is used again. Punching a hole would wait for the disk.
  void discard(Extent extent);
  /// Only after a `write`.
  const rdf::TemporaryFile& file() const { return *file_; }
  uint64_t spilled_bytes() const { return spilled_bytes_; }

  void note_traffic(uint64_t requests, uint64_t bytes) {
    requests_ += requests;
    received_bytes_ += bytes;
  }
  uint64_t requests() const { return requests_; }
  uint64_t received_bytes() const { return received_bytes_; }

  /// Each text is kept once. A choice is one that was made while running.
  void note_choice(std::string_view choice);
  void note_error(std::string_view error);
  std::vector<std::string> choices() const;
  std::vector<std::string> errors() const;

 private:
  MemoryAccount memory_;
  std::atomic<uint64_t> spilled_bytes_ = 0, requests_ = 0, received_bytes_ = 0;
  mutable std::mutex mutex_;
  uint64_t end_of_file_ = 0;
  /// The offsets of discarded extents, by their room.
  std::multimap<size_t, uint64_t> free_;
  std::optional<rdf::TemporaryFile> file_;
  std::set<std::string, std::less<>> choices_, errors_;
};

}  // namespace weft::execops
