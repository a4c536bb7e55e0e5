#include "federation/http/spool.h"

#include <algorithm>
#include <utility>

namespace weft::federation {
namespace {

constexpr size_t kMemoryBytes = size_t{4} << 20;

}  // namespace

void Spool::write(std::string_view bytes) {
  if (read_offset_ == write_offset_ && memory_.size() < kMemoryBytes) {
    memory_.append(bytes);
    return;
  }
  if (!file_) file_.emplace();
  file_->write(write_offset_, bytes);
  write_offset_ += bytes.size();
}

std::string Spool::read() {
  if (!memory_.empty() || empty()) return std::exchange(memory_, {});
  std::string bytes(std::min<size_t>(write_offset_ - read_offset_, kMemoryBytes / 4), '\0');
  file_->read(read_offset_, bytes);
  read_offset_ += bytes.size();
  if (empty()) read_offset_ = write_offset_ = 0;
  return bytes;
}

}  // namespace weft::federation
