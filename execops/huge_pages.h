#pragma once

#include <memory_resource>
#include <mutex>

namespace weft::execops {

/// For large tables that are read at random, where walking the page tables takes longer than reading the memory. It
/// hands out pieces of blocks that grow, and frees nothing before its end. Safe from many threads.
class HugePages final : public std::pmr::memory_resource {
 private:
  class Blocks final : public std::pmr::memory_resource {
    void* do_allocate(size_t bytes, size_t alignment) override;
    void do_deallocate(void* block, size_t bytes, size_t alignment) override;
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
  };

  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void* /*piece*/, size_t /*bytes*/, size_t /*alignment*/) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::mutex mutex_;
  Blocks blocks_;
  std::pmr::monotonic_buffer_resource pieces_{size_t{4} << 20, &blocks_};
};

}  // namespace weft::execops
