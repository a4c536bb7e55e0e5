#include "mediator/cli/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cstring>
#include <fstream>
#include <random>

#include "weft/format.h"

namespace weft::cli {

namespace fs = std::filesystem;

Output::Output(const fs::path& target) {
  if (target.empty() || target == "-") return;
  target_ = target;
  std::error_code absent;
  const fs::file_status existing = fs::status(target, absent);
  // A device or a pipe is written to, never replaced.
  if ((fs::exists(existing) && !fs::is_regular_file(existing)) || target.string().starts_with("/dev/std")) {
    descriptor_ = open(target.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else {
    if (fs::exists(existing)) target_ = fs::canonical(target);
    temporary_ = target_.parent_path() / fmt::format(".weft-{:08x}.part", std::random_device{}());
    const mode_t mode = fs::exists(existing) ? static_cast<mode_t>(existing.permissions()) : 0666;
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  }
  if (descriptor_ < 0) throw InputError(fmt::format("cannot write {}: {}", target.string(), std::strerror(errno)));
}

Output::~Output() {
  if (!target_.empty()) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Output::fail() const {
  if (errno == EPIPE) throw ReaderLeft();
  throw Error(
      fmt::format("cannot write {}: {}", target_.empty() ? "the output" : target_.string(), std::strerror(errno)));
}

void Output::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {  // Another process that shares the descriptor has made it non-blocking.
      pollfd room{descriptor_, POLLOUT, 0};
      poll(&room, 1, -1);
    } else {
      fail();
    }
  }
}

void Output::commit() {
  if (temporary_.empty()) return;
  if (fsync(descriptor_) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
  // The new name survives a crash only once its folder is on disk too. Not every folder can be synced.
  const int folder = open(fs::absolute(target_).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  fsync(folder);
  close(folder);
}

bool Output::is_terminal() const { return isatty(descriptor_) != 0; }

void refuse_misleading_name(const fs::path& file) {
  for (const char* extension : {".gz", ".zst", ".bz2", ".xz", ".zip", ".owl", ".jsonld", ".xlsx"}) {
    if (!boost::iequals(file.extension().string(), extension)) continue;
    throw InputError(
        fmt::format("this command writes no {} files; choose another name, or a format with -f", extension));
  }
}

void refuse_to_replace_input(const fs::path& target, const std::vector<fs::path>& inputs) {
  std::error_code absent;
  if (!fs::is_regular_file(target, absent)) return;
  constexpr std::string_view kSqliteHeader = "SQLite format 3";
  std::string start(kSqliteHeader.size(), ' ');
  std::ifstream(target).read(start.data(), std::ssize(start));
  const auto is_target = [&](const fs::path& input) { return fs::equivalent(input, target, absent); };
  if (start == kSqliteHeader || std::ranges::any_of(inputs, is_target)) {
    throw InputError(
        fmt::format("{} is a database or an input, and is not replaced; choose another name", target.string()));
  }
}

void keep_copy(const fs::path& file) {
  if (std::error_code absent; !fs::is_regular_file(file, absent) || fs::is_empty(file)) return;
  fs::path copy = file;
  for (int number = 1; fs::exists(copy); ++number) copy = fmt::format("{}.~{}~", file.string(), number);
  fs::copy_file(file, copy);
  report(fmt::format("{} may have been edited, so what it held is now in {}", file.string(), copy.string()));
}

void report(std::string_view message) { fmt::print(stderr, "weft: {}\n", printable(message)); }

}  // namespace weft::cli
