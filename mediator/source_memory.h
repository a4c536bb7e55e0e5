#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>

#include "federation/summary/iri_range.h"
#include "federation/summary/summary.h"

namespace weft::mediator {

/// What is known of the sources from before this query: what probes have found, and summaries. Safe from many threads.
class SourceMemory {
 public:
  template <class Finding>
  struct Recalled {
    Finding finding;
    /// The source's `changes` allows it to be believed.
    bool is_trusted = false;
  };

  /// What probes have found, by source and question.
  template <class Finding>
  class Findings {
   public:
    std::optional<Recalled<Finding>> find(const federation::Source& source, const std::string& key);
    void remember(const federation::Source& source, const std::string& key, Finding finding);

   private:
    struct Entry {
      Finding finding;
      async::Clock::time_point time;
    };

    std::mutex mutex_;
    std::map<const federation::Source*, std::unordered_map<std::string, Entry>> entries_;
  };

  Findings<federation::Estimate>& counts() { return counts_; }
  Findings<federation::IriRange>& ranges() { return ranges_; }
  /// How long plans took where there was a choice between sending keys to every member and confirming ranges.
  Findings<std::chrono::nanoseconds>& times() { return times_; }

  /// How long the last query had to wait for an endpoint at the least.
  std::chrono::nanoseconds round_trip() const { return round_trip_; }
  void remember_round_trip(std::chrono::nanoseconds time) { round_trip_ = time; }

  /// Null unless there is one that the source's `changes` allows to be believed now.
  std::shared_ptr<const federation::Summary> trusted_summary(const federation::Source& source);
  void remember(const federation::Source& source, std::shared_ptr<const federation::Summary> summary);

 private:
  Findings<federation::Estimate> counts_;
  Findings<federation::IriRange> ranges_;
  Findings<std::chrono::nanoseconds> times_;
  std::atomic<std::chrono::nanoseconds> round_trip_{};
  std::mutex mutex_;
  std::map<const federation::Source*, std::shared_ptr<const federation::Summary>> summaries_;
};

}  // namespace weft::mediator
