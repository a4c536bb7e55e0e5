#pragma once

#include "federation/endpoint/blank_node_split.h"
#include "federation/view/view_source.h"

namespace weft::federation {

/// As BlankNodeSplit. If the endpoint has a view, that goes around each of the parts.
class ViewedSplit {
 public:
  explicit ViewedSplit(Source& endpoint);

  Source& without_blank_nodes() { return ground_ ? *ground_ : split_.without_blank_nodes(); }
  Source& with_blank_nodes() { return blank_ ? *blank_ : split_.with_blank_nodes(); }
  [[nodiscard]] bool cover(const sparql::TriplePattern& triple);
  void forget_reply() { split_.forget_reply(); }

 private:
  const ViewSource* viewed_;
  BlankNodeSplit split_;
  std::unique_ptr<Source> ground_, blank_;
};

}  // namespace weft::federation
