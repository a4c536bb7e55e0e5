#include "mediator/totals.h"

#include <algorithm>
#include <utility>

namespace weft::mediator {

void TotalsCounter::count(uint64_t rows, bool failed, const std::vector<SourceStatistics>& sources) {
  const std::scoped_lock lock(mutex_);
  ++totals_.queries;
  totals_.failures += failed ? 1 : 0;
  totals_.rows += rows;
  for (const SourceStatistics& source : sources) {
    const auto total =
        std::ranges::find(totals_.sources.begin(), totals_.sources.end() - 1, source.name, &SourceStatistics::name);
    total->requests += source.requests;
    total->bytes += source.bytes;
  }
}

Totals TotalsCounter::read() const {
  const std::scoped_lock lock(mutex_);
  return totals_;
}

Totals TotalsCounter::reset() {
  const std::scoped_lock lock(mutex_);
  Totals zero;
  for (const SourceStatistics& source : totals_.sources) zero.sources.push_back({source.name});
  return std::exchange(totals_, std::move(zero));
}

}  // namespace weft::mediator
