#include "federation/http/spool.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "weft/error.h"

namespace weft::federation {
namespace {

constexpr size_t kMemoryBytes = size_t{4} << 20;

[[noreturn]] void fail(int error) {
  throw Error(fmt::format("its reply cannot be kept in a temporary file: {}", std::generic_category().message(error)));
}

}  // namespace

void Spool::write(std::string_view bytes) {
  if (read_offset_ == write_offset_ && memory_.size() < kMemoryBytes) {
    memory_.append(bytes);
    return;
  }
  if (!file_) file_.reset(std::tmpfile());
  if (!file_) fail(errno);
  const ssize_t written = pwrite(fileno(file_.get()), bytes.data(), bytes.size(), write_offset_);
  if (written != std::ssize(bytes)) fail(written < 0 ? errno : ENOSPC);
  write_offset_ += written;
}

std::string Spool::read() {
  if (!memory_.empty() || empty()) return std::exchange(memory_, {});
  std::string bytes(std::min<size_t>(write_offset_ - read_offset_, kMemoryBytes / 4), '\0');
  if (pread(fileno(file_.get()), bytes.data(), bytes.size(), read_offset_) != std::ssize(bytes)) fail(errno);
  read_offset_ += std::ssize(bytes);
  if (empty()) read_offset_ = write_offset_ = 0;
  return bytes;
}

}  // namespace weft::federation
