#pragma once

#include <atomic>
#include <cstddef>

namespace weft::execops {

/// Counts the bytes that operators hold: those of one operator, one query or one mediator. Safe from many threads.
class MemoryAccount {
 public:
  /// Whatever is charged here is charged to `parent` too. Only an account without one has a limit of its own.
  explicit MemoryAccount(MemoryAccount* parent, size_t limit = static_cast<size_t>(-1))
      : parent_(parent), budget_(parent != nullptr ? parent->budget_ : *this), limit_(limit) {}

  /// Negative to give bytes back.
  void charge(ptrdiff_t bytes);
  size_t used() const { return used_; }
  size_t peak() const { return peak_; }
  size_t limit() const { return budget_.limit_; }
  /// How much of the limit all queries together use.
  double pressure() const { return static_cast<double>(budget_.used_) / static_cast<double>(budget_.limit_); }

 private:
  MemoryAccount* parent_;
  const MemoryAccount& budget_;
  size_t limit_;
  std::atomic<size_t> used_ = 0;
  std::atomic<size_t> peak_ = 0;
  /// Given back since the system last got its pages back.
  std::atomic<size_t> untrimmed_ = 0;
};

/// The bytes of one data structure, given back when it goes. Safe from many threads.
class Reservation {
 public:
  explicit Reservation(MemoryAccount& account) : account_(account) {}
  Reservation(const Reservation&) = delete;
  ~Reservation() { resize(0); }

  void resize(size_t bytes) { account_.charge(static_cast<ptrdiff_t>(bytes - bytes_.exchange(bytes))); }
  void grow(size_t bytes) { change(static_cast<ptrdiff_t>(bytes)); }
  void shrink(size_t bytes) { change(-static_cast<ptrdiff_t>(bytes)); }
  void change(ptrdiff_t bytes);
  size_t bytes() const { return bytes_; }
  /// Memory is short, and this holds enough of it to help. So each holder can work, however late it comes.
  bool should_spill() const;

 private:
  MemoryAccount& account_;
  std::atomic<size_t> bytes_ = 0;
};

/// Half of what the machine, or the process's cgroup, allows.
size_t default_memory_limit();

}  // namespace weft::execops
