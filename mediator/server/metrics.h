#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "mediator/server/admission.h"
#include "mediator/server/query_log.h"
#include "weft/mediator.h"

namespace weft::server {

/// Counts for Prometheus. Each method that reads gives lines of its text format. Safe from many threads.
class Metrics {
 public:
  void count(const QueryRecord& record);
  void count_turned_away() { ++turned_away_; }
  /// Of all users' requests, or of one's.
  std::string of_requests(const std::string* only_user = nullptr) const;
  std::string of_server(const Totals& totals, Admission::Load load) const;

 private:
  static constexpr std::array kBoundsSeconds = {0.001, 0.005, 0.02, 0.1, 0.5, 2.0, 10.0, 60.0};

  struct OfUser {
    std::map<int, uint64_t> by_status;
    std::array<uint64_t, kBoundsSeconds.size()> within_bound{};
    uint64_t requests = 0, bytes = 0;
    double seconds = 0;
  };

  std::atomic<uint64_t> turned_away_ = 0;
  mutable std::mutex mutex_;
  std::map<std::string, OfUser> users_;
};

}  // namespace weft::server
