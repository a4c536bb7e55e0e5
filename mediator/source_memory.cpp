#include "mediator/source_memory.h"

namespace weft::mediator {

using federation::Estimate;
using federation::Source;

namespace {

constexpr std::chrono::minutes kCountsLast(10);
constexpr size_t kMostCountsOfSource = 10'000;

}  // namespace

std::optional<SourceMemory::Count> SourceMemory::find(const Source& source, const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto& entries = entries_[&source];
  const auto entry = entries.find(key);
  if (entry == entries.end()) return std::nullopt;
  const auto age = std::chrono::ceil<std::chrono::milliseconds>(async::Clock::now() - entry->second.time);
  const bool is_trusted = age < source.config().tolerated_age;
  if (age > kCountsLast && !is_trusted) return std::nullopt;
  return Count{entry->second.estimate, is_trusted};
}

void SourceMemory::remember(const Source& source, const std::string& key, Estimate estimate) {
  const std::scoped_lock lock(mutex_);
  auto& entries = entries_[&source];
  if (entries.size() >= kMostCountsOfSource) entries.clear();
  entries[key] = {estimate, async::Clock::now()};
}

std::shared_ptr<const federation::Summary> SourceMemory::trusted_summary(const Source& source) {
  const std::scoped_lock lock(mutex_);
  const auto found = summaries_.find(&source);
  return found != summaries_.end() && found->second->is_trusted_for(source.config()) ? found->second : nullptr;
}

void SourceMemory::remember(const Source& source, std::shared_ptr<const federation::Summary> summary) {
  const std::scoped_lock lock(mutex_);
  summaries_[&source] = std::move(summary);
}

}  // namespace weft::mediator
