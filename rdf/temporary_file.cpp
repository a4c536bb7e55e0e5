#include "rdf/temporary_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <system_error>

#include "weft/error.h"

namespace weft::rdf {
namespace {

std::string folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != 0 ? chosen : "/tmp";
}

[[noreturn]] void fail(int error) {
  throw Error(fmt::format("cannot use a temporary file in {}: {}; set TMPDIR to a folder with more room", folder(),
                          std::generic_category().message(error)));
}

}  // namespace

TemporaryFile::TemporaryFile() {
  std::string name = folder() + "/weft-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail(errno);
  unlink(name.c_str());
}

TemporaryFile::~TemporaryFile() { close(descriptor_); }

void TemporaryFile::write(uint64_t offset, std::string_view bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t written =
        pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (written <= 0) fail(errno);
    done += written;
  }
}

void TemporaryFile::read(uint64_t offset, std::span<char> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t got = pread(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (got <= 0) fail(got < 0 ? errno : EIO);
    done += got;
  }
}

}  // namespace weft::rdf
