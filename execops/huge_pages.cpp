#include "execops/huge_pages.h"

#include <sys/mman.h>

namespace weft::execops {

void* HugePages::Blocks::do_allocate(size_t bytes, size_t /*alignment*/) {
  void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) throw std::bad_alloc();
  madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

void HugePages::Blocks::do_deallocate(void* block, size_t bytes, size_t /*alignment*/) { munmap(block, bytes); }

void* HugePages::do_allocate(size_t bytes, size_t alignment) {
  const std::scoped_lock lock(mutex_);
  return pieces_.allocate(bytes, alignment);
}

}  // namespace weft::execops
