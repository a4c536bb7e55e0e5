#include "sparql/syntax/join_builder.h"

namespace weft::sparql {

void JoinBuilder::add(TriplePattern triple) {
  if (!open_bgp_) {
    open_bgp_ = operands_.size();
    operands_.emplace_back(Bgp());
  }
  std::get<Bgp>(operands_[*open_bgp_]).triples.push_back(std::move(triple));
  ++size_;
}

void JoinBuilder::add(const PatternPtr& pattern) {
  if (const auto* bgp = pattern->as<Bgp>()) {
    for (const TriplePattern& triple : bgp->triples) add(triple);
  } else if (const auto* join = pattern->as<Join>()) {
    for (const PatternPtr& operand : join->operands) add(operand);
  } else {
    if (pattern->as<PathPattern>() == nullptr) open_bgp_.reset();
    operands_.emplace_back(pattern);
    ++size_;
  }
}

PatternPtr JoinBuilder::take() {
  Join join;
  for (auto& operand : operands_) {
    auto* bgp = std::get_if<Bgp>(&operand);
    join.operands.push_back(bgp != nullptr ? make_pattern(std::move(*bgp)) : std::get<PatternPtr>(operand));
  }
  *this = {};
  if (join.operands.empty()) return make_pattern(Bgp());
  return join.operands.size() == 1 ? join.operands.front() : make_pattern(std::move(join));
}

}  // namespace weft::sparql
