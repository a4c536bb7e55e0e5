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
    struct Entry {
      Finding finding;
      std::chrono::system_clock::time_point time;
    };
    /// By the hash of the key, which may hold the terms of a query.
    using Stored = std::unordered_map<uint64_t, Entry>;

    std::optional<Recalled<Finding>> find(const federation::Source& source, const std::string& key);
    void remember(const federation::Source& source, const std::string& key, Finding finding);

    /// What another process has found is never trusted.
    void restore(const federation::Source& source, Stored stored);
    bool has_news(const federation::Source& source);
    Stored to_store(const federation::Source& source);

   private:
    struct OfSource {
      std::unordered_map<std::string, Entry> own;
      Stored stored;
    };

    std::mutex mutex_;
    std::map<const federation::Source*, OfSource> sources_;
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
