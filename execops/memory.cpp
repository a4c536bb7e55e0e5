#include "execops/memory.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "weft/error.h"

namespace weft::execops {

void MemoryAccount::charge(size_t bytes, std::string_view holder) {
  if (used_ + bytes > limit_) {
    throw Error(
        fmt::format("{} needs more memory than the limit of {:.3g} MB; raise 'memory_limit', or narrow the query",
                    holder, static_cast<double>(limit_) / (1 << 20)));
  }
  if (parent_ != nullptr) parent_->charge(bytes, holder);
  const size_t used = used_ += bytes;
  size_t peak = peak_;
  while (peak < used && !peak_.compare_exchange_weak(peak, used)) {
  }
}

void MemoryAccount::release(size_t bytes) {
  used_ -= bytes;
  if (parent_ != nullptr) parent_->release(bytes);
}

void Reservation::resize(size_t bytes) {
  bytes > bytes_ ? account_.charge(bytes - bytes_, holder_) : account_.release(bytes_ - bytes);
  bytes_ = bytes;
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
