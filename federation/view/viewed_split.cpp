#include "federation/view/viewed_split.h"

namespace weft::federation {

using sparql::TriplePattern;

ViewedSplit::ViewedSplit(Source& endpoint)
    : viewed_(dynamic_cast<const ViewSource*>(&endpoint)), split_(viewed_ != nullptr ? viewed_->held() : endpoint) {
  if (viewed_ == nullptr) return;
  const auto around = [&](Source& part) {
    return std::make_unique<ViewSource>(std::shared_ptr<Source>(std::shared_ptr<void>(), &part), viewed_->view());
  };
  ground_ = around(split_.without_blank_nodes());
  blank_ = around(split_.with_blank_nodes());
}

bool ViewedSplit::cover(const TriplePattern& triple) {
  bool in_time = true;
  for (const TriplePattern& held : viewed_ != nullptr ? viewed_->covering_patterns(triple) : std::vector{triple}) {
    in_time &= split_.cover(held);
  }
  return in_time;
}

}  // namespace weft::federation
