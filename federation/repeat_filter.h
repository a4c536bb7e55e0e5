#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "federation/sequential_file.h"
#include "federation/settings.h"
#include "rdf/arena.h"

namespace weft::federation {

/// Lets the first record with each key through, in bounded memory. Once that is full, it puts off the records that it
/// does not know, into temporary files by their hash. For one thread at a time.
class RepeatFilter {
 public:
  struct Record {
    std::string_view key, rest;
  };

  explicit RepeatFilter(size_t memory_bytes, unsigned level = 0) : memory_bytes_(memory_bytes), level_(level) {}

  /// What one filter may hold under these settings.
  static size_t memory_for(const Settings& settings);

  /// Whether the record is to be passed on now.
  bool admits(Record record);
  /// After the last `admits`: one more of those that were put off. It lasts until the next call.
  std::optional<Record> next_put_off();

  /// The same in every run and on every machine.
  static uint64_t hash(std::string_view key, uint64_t seed);

 private:
  struct KeyHash {
    using is_avalanching = void;
    size_t operator()(std::string_view key) const { return hash(key, 0); }
  };

  void put_off(Record record);
  std::optional<Record> read(SequentialFile& file);

  size_t memory_bytes_;
  unsigned level_;
  rdf::Arena text_;
  boost::unordered_flat_set<std::string_view, KeyHash> seen_;
  std::vector<SequentialFile> files_;
  /// Filters the last of `files_` while that is read.
  std::unique_ptr<RepeatFilter> next_level_;
  std::string read_;
};

}  // namespace weft::federation
