#pragma once

#include <memory>

#include "federation/source.h"

namespace weft::federation {

/// An endpoint's data as two sources whose union it is, for a query that joins or compares its blank nodes: the triples
/// without any, which are still asked for as needed, and those with one, which come in a single reply and are kept.
class BlankNodeSplit {
 public:
  explicit BlankNodeSplit(Source& endpoint);
  ~BlankNodeSplit();

  Source& without_blank_nodes();
  Source& with_blank_nodes();
  /// Makes the single reply cover a pattern that `with_blank_nodes` will be asked for. False if it has been fetched
  /// without: the query must then begin again, after `forget_reply`.
  [[nodiscard]] bool cover(const sparql::TriplePattern& triple);
  /// Only while no fetch runs.
  void forget_reply();

 private:
  class Part;
  class GroundPart;
  class BlankPart;
  std::unique_ptr<GroundPart> ground_;
  std::unique_ptr<BlankPart> blank_;
};

}  // namespace weft::federation
