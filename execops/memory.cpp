#include "execops/memory.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace weft::execops {

namespace {

// The rest is for the rows on their way between operators, and for holders that come later.
constexpr double kSpillPressure = 0.7;
constexpr size_t kSmallestShare = 32;
constexpr size_t kLeastTrimmedBytes = size_t{8} << 20;

}  // namespace

void MemoryAccount::charge(ptrdiff_t bytes) {
  if (bytes == 0) return;
  if (parent_ != nullptr) {
    parent_->charge(bytes);
  } else if (bytes < 0 && untrimmed_.fetch_add(-bytes) - bytes > std::max(kLeastTrimmedBytes, limit_ / 4)) {
    // Otherwise the heap of each thread would keep what it has once held, and they would add up to more than the limit.
    untrimmed_ = 0;
    malloc_trim(0);
  }
  const size_t used = used_ += static_cast<size_t>(bytes);
  size_t peak = peak_;
  while (static_cast<ptrdiff_t>(peak) < static_cast<ptrdiff_t>(used) && !peak_.compare_exchange_weak(peak, used)) {
  }
}

void Reservation::change(ptrdiff_t bytes) {
  bytes_ += static_cast<size_t>(bytes);
  account_.charge(bytes);
}

bool Reservation::should_spill() const {
  return account_.pressure() > kSpillPressure && bytes_ > account_.limit() / kSmallestShare;
}

size_t default_memory_limit() {
  size_t allowed = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) allowed = std::min<size_t>(allowed, limit.rlim_cur);
  }
  std::string own_group;
  std::getline(std::ifstream("/proc/self/cgroup").ignore(3), own_group);  // After "0::".
  for (std::filesystem::path group = own_group;; group = group.parent_path()) {
    // The file says "max" where there is no limit.
    if (size_t limit = 0; std::ifstream("/sys/fs/cgroup" + (group / "memory.max").string()) >> limit) {
      allowed = std::min(allowed, limit);
    }
    if (!group.has_relative_path()) return allowed / 2;
  }
}

}  // namespace weft::execops
