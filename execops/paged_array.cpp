#include "execops/paged_array.h"

#include <utility>

namespace weft::execops {

PagedArray::PagedArray(size_t cache_bytes, MemoryAccount& memory)
    : cache_(1 + cache_bytes / sizeof(Page)), reservation_(memory) {}

uint32_t PagedArray::exchange(size_t index, uint32_t number) {
  Page& page = page_of(index);
  page.is_changed = true;
  return std::exchange(page.numbers[index % kPageNumbers], number);
}

PagedArray::Page& PagedArray::page_of(size_t index) {
  const size_t wanted = index / kPageNumbers;
  std::unique_ptr<Page>& page = cache_[wanted % cache_.size()];
  if (!page) {
    page = std::make_unique<Page>();
    reservation_.grow(sizeof(Page));
  }
  if (page->number == wanted) return *page;

  const std::span<char> bytes(reinterpret_cast<char*>(page->numbers.data()), sizeof page->numbers);
  if (page->is_changed) {
    file_.write(page->number * bytes.size(), {bytes.data(), bytes.size()});
    file_bytes_ = std::max(file_bytes_, (page->number + 1) * bytes.size());
  }
  *page = {.number = wanted};
  if (wanted * bytes.size() < file_bytes_) file_.read(wanted * bytes.size(), bytes);
  return *page;
}

}  // namespace weft::execops
