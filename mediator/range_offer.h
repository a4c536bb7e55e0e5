#pragma once

#include <map>

#include "federation/summary/iri_range.h"

namespace weft::mediator {

/// A range, and what was or will be asked to find it.
struct AskedRange {
  std::shared_ptr<const federation::RangeQuestion> question;
  std::string key;
  federation::IriRange range;
};
using RangesBySource = std::map<federation::Source*, std::vector<AskedRange>>;

/// Of remembered ranges, what a plan may assume, and what the sources then have to confirm.
struct RangeOffer {
  /// Keeps the variables whose ranges are apart, for only those let members join alone. Where it can, it widens all
  /// ranges of a member to one prefix, which is much cheaper to confirm than each by itself.
  explicit RangeOffer(RangesBySource remembered);

  RangesBySource assumed, to_confirm;
};

}  // namespace weft::mediator
