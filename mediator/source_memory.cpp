#include "mediator/source_memory.h"

namespace weft::mediator {

using federation::Source;

namespace {

constexpr std::chrono::hours kFindingsLast(1);
constexpr size_t kMostFindingsOfSource = 10'000;
constexpr size_t kMostStoredOfSource = 500;

/// The clock may have been set back since.
std::chrono::milliseconds age_of(std::chrono::system_clock::time_point time) {
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::abs(std::chrono::system_clock::now() - time));
}

}  // namespace

template <class Finding>
auto SourceMemory::Findings<Finding>::find(const Source& source, const std::string& key)
    -> std::optional<Recalled<Finding>> {
  const std::scoped_lock lock(mutex_);
  const auto& [own, stored] = sources_[&source];
  if (const auto entry = own.find(key); entry != own.end()) {
    const std::chrono::milliseconds age = age_of(entry->second.time);
    const bool is_trusted = age < source.config().tolerated_age;
    return is_trusted || age < kFindingsLast ? std::optional(Recalled<Finding>{entry->second.finding, is_trusted})
                                             : std::nullopt;
  }
  const auto entry = stored.find(std::hash<std::string>()(key));
  if (entry == stored.end() || age_of(entry->second.time) >= kFindingsLast) return std::nullopt;
  return Recalled<Finding>{entry->second.finding};
}

template <class Finding>
void SourceMemory::Findings<Finding>::remember(const Source& source, const std::string& key, Finding finding) {
  const std::scoped_lock lock(mutex_);
  auto& own = sources_[&source].own;
  if (own.size() >= kMostFindingsOfSource) own.clear();
  own[key] = {std::move(finding), std::chrono::system_clock::now()};
}

template <class Finding>
void SourceMemory::Findings<Finding>::restore(const Source& source, Stored stored) {
  const std::scoped_lock lock(mutex_);
  sources_[&source].stored = std::move(stored);
}

template <class Finding>
bool SourceMemory::Findings<Finding>::has_news(const Source& source) {
  const std::scoped_lock lock(mutex_);
  return !sources_[&source].own.empty();
}

template <class Finding>
auto SourceMemory::Findings<Finding>::to_store(const Source& source) -> Stored {
  const std::scoped_lock lock(mutex_);
  Stored all;
  const auto add = [&](uint64_t hash, const Entry& entry) {
    if (all.size() < kMostStoredOfSource && age_of(entry.time) < kFindingsLast) all.try_emplace(hash, entry);
  };
  for (const auto& [key, entry] : sources_[&source].own) add(std::hash<std::string>()(key), entry);
  for (const auto& [hash, entry] : sources_[&source].stored) add(hash, entry);
  return all;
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
