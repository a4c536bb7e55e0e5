#pragma once

#include <deque>
#include <span>

#include "federation/endpoint/profile.h"
#include "federation/sinks.h"

namespace weft::federation {

/// Rewrites the arms of a star, `?s :p ?a` and `?s :q ?b` for the same subjects, as one order for `?s ?p ?o` with a
/// list of predicates. The keys are then sent, and compiled, once.
class Fans {
 public:
  Fans(std::span<const Order> orders, const Profile& profile);
  Fans(const Fans&) = delete;

  /// With the same effect as the orders that were given. Their sinks live as long as this.
  const std::vector<Order>& orders() const { return orders_; }

 private:
  Order merge(const std::vector<const Order*>& arms);

  std::vector<Order> orders_;
  std::deque<FunctionSink> sinks_;
};

}  // namespace weft::federation
