#include "mediator/source_memory.h"

namespace weft::mediator {

using federation::Source;

namespace {

constexpr std::chrono::minutes kFindingsLast(10);
constexpr size_t kMostFindingsOfSource = 10'000;

}  // namespace

template <class Finding>
auto SourceMemory::Findings<Finding>::find(const Source& source, const std::string& key)
    -> std::optional<Recalled<Finding>> {
  const std::scoped_lock lock(mutex_);
  const auto& entries = entries_[&source];
  const auto entry = entries.find(key);
  if (entry == entries.end()) return std::nullopt;
  const auto age = std::chrono::ceil<std::chrono::milliseconds>(async::Clock::now() - entry->second.time);
  const bool is_trusted = age < source.config().tolerated_age;
  if (age > kFindingsLast && !is_trusted) return std::nullopt;
  return Recalled<Finding>{entry->second.finding, is_trusted};
}

template <class Finding>
void SourceMemory::Findings<Finding>::remember(const Source& source, const std::string& key, Finding finding) {
  const std::scoped_lock lock(mutex_);
  auto& entries = entries_[&source];
  if (entries.size() >= kMostFindingsOfSource) entries.clear();
  entries[key] = {std::move(finding), async::Clock::now()};
}

template class SourceMemory::Findings<federation::Estimate>;
template class SourceMemory::Findings<federation::IriRange>;
template class SourceMemory::Findings<std::chrono::nanoseconds>;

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
