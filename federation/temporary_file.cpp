#include "federation/temporary_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>
#include <utility>

#include "weft/error.h"

namespace weft::federation {
namespace {

void check(bool succeeded) {
  if (succeeded) return;
  throw Error(fmt::format("cannot keep data in a temporary file: {}; set TMPDIR to a folder with more room",
                          std::generic_category().message(errno)));
}

}  // namespace

TemporaryFile::TemporaryFile() {
  std::error_code no_folder;
  std::string name = std::filesystem::temp_directory_path(no_folder) / "weft-XXXXXX";
  errno = no_folder.value();
  const int descriptor = no_folder ? -1 : mkstemp(name.data());
  check(descriptor >= 0);
  unlink(name.c_str());
  file_.reset(fdopen(descriptor, "w+"));
  check(file_ != nullptr);
}

void TemporaryFile::write(const void* bytes, size_t size) {
  check(size == 0 || std::fwrite(bytes, size, 1, file_.get()) == 1);
}

bool TemporaryFile::read(void* bytes, size_t size) {
  if (!std::exchange(is_read_, true)) check(std::fseek(file_.get(), 0, SEEK_SET) == 0);
  if (size == 0 || std::fread(bytes, size, 1, file_.get()) == 1) return true;
  check(std::feof(file_.get()) != 0);
  return false;
}

}  // namespace weft::federation
