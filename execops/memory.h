#pragma once

#include <atomic>
#include <cstddef>
#include <string_view>

namespace weft::execops {

/// Counts the bytes that operators hold: those of one operator, one query or one mediator. Safe from many threads.
class MemoryAccount {
 public:
  /// Whatever is charged here is charged to `parent` too.
  explicit MemoryAccount(MemoryAccount* parent, size_t limit = static_cast<size_t>(-1))
      : parent_(parent), limit_(limit) {}

  /// Throws Error, and charges nothing, if that would pass a limit.
  void charge(size_t bytes, std::string_view holder);
  void release(size_t bytes);
  size_t peak() const { return peak_; }

 private:
  MemoryAccount* parent_;
  size_t limit_;
  std::atomic<size_t> used_ = 0;
  std::atomic<size_t> peak_ = 0;
};

/// The bytes of one data structure, given back when it goes. One thread at a time.
class Reservation {
 public:
  /// `holder` names it in an error, such as "ORDER BY".
  Reservation(MemoryAccount& account, std::string_view holder) : account_(account), holder_(holder) {}
  Reservation(const Reservation&) = delete;
  ~Reservation() { account_.release(bytes_); }

  void resize(size_t bytes);
  void grow(size_t bytes) { resize(bytes_ + bytes); }
  size_t bytes() const { return bytes_; }

 private:
  MemoryAccount& account_;
  std::string_view holder_;
  size_t bytes_ = 0;
};

/// Half of what the machine, or the process's cgroup, allows.
size_t default_memory_limit();

}  // namespace weft::execops
