#include "mediator/export/repeat_filter.h"

#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <filesystem>

#include "weft/error.h"

namespace weft::mediator {
namespace {

constexpr size_t kFiles = 64;
/// The set's own share, at its emptiest and while it grows.
constexpr size_t kBytesPerKey = 64;
/// The seeds below this serve the set and the choice of a shard, whose hashes must be unrelated to these.
constexpr uint64_t kFirstSeed = 2;

void check(bool succeeded) {
  if (succeeded) return;
  throw Error(fmt::format("cannot keep triples in a temporary file: {}; set TMPDIR to a folder with more room",
                          std::generic_category().message(errno)));
}

std::FILE* nameless_file() {
  std::error_code no_folder;
  std::string name = std::filesystem::temp_directory_path(no_folder) / "weft-XXXXXX";
  errno = no_folder.value();
  const int descriptor = no_folder ? -1 : mkstemp(name.data());
  check(descriptor >= 0);
  unlink(name.c_str());
  std::FILE* file = fdopen(descriptor, "w+");
  check(file != nullptr);
  return file;
}

void for_each_line(std::FILE* file, const RepeatFilter::Handler& handle) {
  check(std::fseek(file, 0, SEEK_SET) == 0);
  char* line = nullptr;
  const std::unique_ptr<char*, void (*)(char**)> owner(&line, [](char** buffer) { std::free(*buffer); });
  size_t capacity = 0;
  for (ssize_t size = 0; (size = getline(&line, &capacity, file)) > 0;) handle({line, static_cast<size_t>(size - 1)});
  check(std::feof(file) != 0);
}

}  // namespace

uint64_t RepeatFilter::hash(std::string_view key, uint64_t seed) {
  return XXH3_64bits_withSeed(key.data(), key.size(), seed);
}

bool RepeatFilter::admits(std::string_view record) {
  const std::string_view key = key_of(record);
  if (seen_.contains(key)) return false;
  if (!seen_.empty() && text_.bytes() + seen_.size() * kBytesPerKey >= memory_bytes_) {
    put_off(record);
    return false;
  }
  char* copy = text_.allocate(key.size());
  seen_.emplace(copy, key.copy(copy, key.size()));
  return true;
}

void RepeatFilter::put_off(std::string_view record) {
  while (files_.size() < kFiles) files_.emplace_back(nameless_file(), std::fclose);
  std::FILE* file = files_[hash(key_of(record), kFirstSeed + level_) % kFiles].get();
  check(std::fwrite(record.data(), 1, record.size(), file) == record.size() && std::fputc('\n', file) != EOF);
}

void RepeatFilter::finish(const Handler& handle) {
  seen_ = decltype(seen_)();
  text_ = {};
  for (File& file : files_) {
    RepeatFilter next(memory_bytes_, level_ + 1);
    for_each_line(file.get(), [&](std::string_view record) {
      if (next.admits(record)) handle(record);
    });
    file.reset();
    next.finish(handle);
  }
}

}  // namespace weft::mediator
