#pragma once

#include <array>

#include "rdf/batch.h"

namespace weft::mediator {

/// Gives the blank nodes of one answer labels that tell nothing. A source's own may count the nodes of other graphs.
class BlankDisguise {
 public:
  BlankDisguise();

  void relabel(rdf::Batch& batch) const;

 private:
  rdf::Term disguised(rdf::Term node, rdf::Arena& arena) const;

  std::array<unsigned char, 16> key_{};
};

}  // namespace weft::mediator
