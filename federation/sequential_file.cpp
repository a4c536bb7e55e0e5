#include "federation/sequential_file.h"

#include <algorithm>
#include <utility>

namespace weft::federation {
namespace {

constexpr size_t kBufferBytes = size_t{16} << 10;

}  // namespace

void SequentialFile::write(const void* bytes, size_t size) {
  buffer_.append(static_cast<const char*>(bytes), size);
  if (buffer_.size() >= kBufferBytes) flush();
}

void SequentialFile::flush() {
  file_->write(written_, buffer_);
  written_ += buffer_.size();
  buffer_.clear();
}

bool SequentialFile::read(void* bytes, size_t size) {
  if (!std::exchange(is_read_, true)) flush();
  for (size_t done = 0; done < size;) {
    if (used_ == buffer_.size()) {
      if (fetched_ == written_) return false;
      buffer_.resize(std::min<uint64_t>(kBufferBytes, written_ - fetched_));
      file_->read(fetched_, buffer_);
      fetched_ += buffer_.size();
      used_ = 0;
    }
    const size_t copied = buffer_.copy(static_cast<char*>(bytes) + done, size - done, used_);
    used_ += copied;
    done += copied;
  }
  return true;
}

}  // namespace weft::federation
