#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "sparql/algebra.h"

namespace weft::sparql {

/// Gathers the operands of one flat Join. Triple patterns with nothing but paths between them form one Bgp.
class JoinBuilder {
 public:
  void add(TriplePattern triple);
  void add(const PatternPtr& pattern);
  /// Triple patterns and other operands.
  size_t size() const { return size_; }
  /// Leaves the builder empty. One operand needs no Join, and none is the empty Bgp.
  PatternPtr take();

 private:
  std::vector<std::variant<Bgp, PatternPtr>> operands_;
  std::optional<size_t> open_bgp_;
  size_t size_ = 0;
};

}  // namespace weft::sparql
