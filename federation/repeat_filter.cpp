#include "federation/repeat_filter.h"

#include <xxhash.h>

#include <algorithm>
#include <array>

namespace weft::federation {
namespace {

constexpr size_t kMostBytes = size_t{64} << 20;
constexpr size_t kFiles = 64;
/// The set's own share, at its emptiest and while it grows.
constexpr size_t kBytesPerKey = 64;
/// The seeds below this serve the set and the choice of a shard, whose hashes must be unrelated to these.
constexpr uint64_t kFirstSeed = 2;

}  // namespace

size_t RepeatFilter::memory_for(const Settings& settings) {
  return std::min(kMostBytes, settings.memory_limit.value_or(SIZE_MAX) / 4);
}

uint64_t RepeatFilter::hash(std::string_view key, uint64_t seed) {
  return XXH3_64bits_withSeed(key.data(), key.size(), seed);
}

bool RepeatFilter::admits(Record record) {
  const std::string_view key = record.key;
  if (seen_.contains(key)) return false;
  if (!seen_.empty() && text_.bytes() + seen_.size() * kBytesPerKey >= memory_bytes_) {
    put_off(record);
    return false;
  }
  char* copy = text_.allocate(key.size());
  seen_.emplace(copy, key.copy(copy, key.size()));
  return true;
}

void RepeatFilter::put_off(Record record) {
  files_.resize(kFiles);
  SequentialFile& file = files_[hash(record.key, kFirstSeed + level_) % kFiles];
  const std::array sizes = {record.key.size(), record.rest.size()};
  file.write(&sizes, sizeof sizes);
  for (const std::string_view part : {record.key, record.rest}) file.write(part.data(), part.size());
}

std::optional<RepeatFilter::Record> RepeatFilter::read(SequentialFile& file) {
  std::array<size_t, 2> sizes{};
  if (!file.read(&sizes, sizeof sizes)) return std::nullopt;
  read_.resize(sizes[0] + sizes[1]);
  file.read(read_.data(), read_.size());
  return Record{std::string_view(read_).substr(0, sizes[0]), std::string_view(read_).substr(sizes[0])};
}

std::optional<RepeatFilter::Record> RepeatFilter::next_put_off() {
  if (!seen_.empty()) {
    seen_ = decltype(seen_)();
    text_ = {};
  }
  for (; !files_.empty(); files_.pop_back(), next_level_.reset()) {
    if (!next_level_) next_level_ = std::make_unique<RepeatFilter>(memory_bytes_, level_ + 1);
    while (const std::optional<Record> record = read(files_.back())) {
      if (next_level_->admits(*record)) return record;
    }
    if (const std::optional<Record> record = next_level_->next_put_off()) return record;
  }
  return std::nullopt;
}

}  // namespace weft::federation
