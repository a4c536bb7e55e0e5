#pragma once

#include <mutex>

#include "weft/mediator.h"

namespace weft::mediator {

/// Adds up the queries of one Mediator. Safe from many threads.
class TotalsCounter {
 public:
  void add_source(const std::string& name) { totals_.sources.insert(totals_.sources.end() - 1, {name}); }
  void count(uint64_t rows, bool failed, const std::vector<SourceStatistics>& sources);
  Totals read() const;
  Totals reset();

 private:
  mutable std::mutex mutex_;
  /// Queries choose the other addresses, so an entry for each would grow without end.
  Totals totals_{.sources = {{""}}};
};

}  // namespace weft::mediator
