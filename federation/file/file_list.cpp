#include "federation/file/file_list.h"

#include <fmt/core.h>
#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>
#include <set>

#include "weft/error.h"

namespace weft::federation {
namespace {

namespace fs = std::filesystem;

bool is_present(const fs::path& path) {
  std::error_code unknown;
  return fs::exists(path, unknown);
}

/// Escapes the leading folders that exist as written: a catalog may lie in "data [old]".
std::string glob_pattern(const fs::path& path) {
  fs::path written;
  fs::path pattern;
  for (const fs::path& part : path) {
    written /= part;
    const bool literal = is_present(written);
    std::string name;
    for (const char c : part.native()) {
      if (literal && std::string_view("*?[\\").find(c) != std::string_view::npos) name += '\\';
      name += c;
    }
    pattern /= name;
  }
  return pattern;
}

std::vector<std::string> expand(const std::string& path) {
  if (path.find_first_of("*?[") == std::string::npos || is_present(path)) return {path};
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> release(&found, globfree);
  const auto gives_up = [](const char* /*folder*/, int error) { return error == ENOENT || error == ENOTDIR ? 0 : 1; };
  const int status = glob(glob_pattern(path).c_str(), GLOB_MARK | GLOB_NOSORT, gives_up, &found);
  if (status == GLOB_ABORTED) throw InputError(fmt::format("{}: a folder on this path cannot be read", path));
  std::vector<std::string> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::erase_if(files, [](const std::string& file) { return file.ends_with('/'); });
  if (files.empty()) throw InputError(fmt::format("{}: no file matches this pattern", path));
  std::ranges::sort(files);
  return files;
}

int64_t nanoseconds(timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

DataFile describe_file(const fs::path& path, const struct stat& status) {
  if (S_ISDIR(status.st_mode)) {
    throw InputError(
        fmt::format("{} is a folder; name the files in it, as in {}", path.string(), (path / "*.ttl").string()));
  }
  DataFile file{.path = path, .is_stream = !S_ISREG(status.st_mode)};
  // /dev/stdin and a shell's <(...) have no extension. TriG includes Turtle and N-Triples.
  const bool nameless = !path.has_extension() && (file.is_stream || path.native().starts_with("/dev/"));
  file.syntax = nameless ? rdf::Syntax::TriG : rdf::syntax_of(path);
  if (!file.is_stream) {
    file.version = {static_cast<int64_t>(status.st_ino), status.st_size, nanoseconds(status.st_mtim),
                    nanoseconds(status.st_ctim)};
  }
  return file;
}

}  // namespace

std::vector<DataFile> list_files(const std::vector<std::string>& paths) {
  std::vector<DataFile> files;
  std::set<std::pair<dev_t, ino_t>> seen;  // A file read twice would have its blank nodes twice.
  for (const std::string& pattern : paths) {
    for (const std::string& path : expand(pattern)) {
      struct stat status {};
      if (stat(path.c_str(), &status) != 0) {
        throw InputError(fmt::format("{}: {}", path, std::generic_category().message(errno)));
      }
      if (seen.emplace(status.st_dev, status.st_ino).second) files.push_back(describe_file(path, status));
    }
  }
  return files;
}

}  // namespace weft::federation
