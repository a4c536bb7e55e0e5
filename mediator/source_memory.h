#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

#include "federation/summary/summary.h"

namespace weft::mediator {

/// What is known of the sources from before this query: counts that probes have found, and summaries. Safe from many
/// threads.
class SourceMemory {
 public:
  struct Count {
    federation::Estimate estimate;
    /// The source's `changes` allows it to be believed.
    bool is_trusted = false;
  };

  std::optional<Count> find(const federation::Source& source, const std::string& key);
  void remember(const federation::Source& source, const std::string& key, federation::Estimate estimate);

  /// Null unless there is one that the source's `changes` allows to be believed now.
  std::shared_ptr<const federation::Summary> trusted_summary(const federation::Source& source);
  void remember(const federation::Source& source, std::shared_ptr<const federation::Summary> summary);

 private:
  struct Entry {
    federation::Estimate estimate;
    async::Clock::time_point time;
  };

  std::mutex mutex_;
  std::map<const federation::Source*, std::unordered_map<std::string, Entry>> entries_;
  std::map<const federation::Source*, std::shared_ptr<const federation::Summary>> summaries_;
};

}  // namespace weft::mediator
