#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdio>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "rdf/arena.h"

namespace weft::mediator {

/// Lets the first record with each key through, in bounded memory. Once that is full, it puts off the records that it
/// does not know, into temporary files by their hash. For one thread at a time.
class RepeatFilter {
 public:
  /// A record is a key, and perhaps a zero byte and more. It holds no line end.
  using Handler = std::function<void(std::string_view record)>;

  explicit RepeatFilter(size_t memory_bytes, unsigned level = 0) : memory_bytes_(memory_bytes), level_(level) {}

  /// Whether the record is to be passed on now.
  bool admits(std::string_view record);
  /// Hands over what was put off. The filter is then spent.
  void finish(const Handler& handle);

  static std::string_view key_of(std::string_view record) { return record.substr(0, record.find('\0')); }
  /// The same in every run and on every machine.
  static uint64_t hash(std::string_view key, uint64_t seed);

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  struct KeyHash {
    using is_avalanching = void;
    size_t operator()(std::string_view key) const { return hash(key, 0); }
  };

  void put_off(std::string_view record);

  size_t memory_bytes_;
  unsigned level_;
  rdf::Arena text_;
  boost::unordered_flat_set<std::string_view, KeyHash> seen_;
  std::vector<File> files_;
};

}  // namespace weft::mediator
