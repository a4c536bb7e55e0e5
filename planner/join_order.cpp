#include "planner/join_order.h"

#include <algorithm>
#include <optional>
#include <tuple>

namespace weft::planner {
namespace {

// With more inputs than this, only the smallest is tried as the first.
constexpr size_t kMostStarts = 16;

/// A join order, as it is built an input at a time.
class Chain {
 public:
  Chain(std::span<const JoinInput> inputs, const Size* keys) : inputs_(inputs), placed_(inputs.size()) {
    if (keys != nullptr) so_far_ = *keys;
    for (const auto& [variable, values] : so_far_.domains) bound_at_[variable] = 0;
  }

  bool is_ready(size_t input) const {
    const auto provides = [&](const JoinInput& other) {
      const size_t index = &other - inputs_.data();
      return index != input && !placed_[index] &&
             other.possible.intersects(inputs_[input].addresses - bound_addresses_);
    };
    return inputs_[input].addresses.empty() || std::ranges::none_of(inputs_, provides);
  }

  void append(size_t input) {
    cost_ += cost_of(input);
    const size_t round = round_of(input);
    so_far_ = joined(std::move(so_far_), inputs_[input].size);
    for (const auto& [variable, values] : inputs_[input].size.domains) bound_at_.try_emplace(variable, round + 1);
    if (inputs_[input].addresses.empty()) bound_addresses_ |= inputs_[input].possible;
    placed_[input] = true;
    order_.push_back(input);
  }

  /// Appends, again and again, the input for which `rank` is least.
  template <class Rank>
  void complete(const Rank& rank) {
    while (order_.size() < inputs_.size()) {
      const auto full_rank = [&](size_t i) { return std::tuple(!inputs_[i].goes_first, !is_ready(i), rank(i), i); };
      std::optional<decltype(full_rank(0))> best;
      for (size_t i = 0; i < inputs_.size(); ++i) {
        if (!placed_[i]) best = best ? std::min(*best, full_rank(i)) : full_rank(i);
      }
      append(std::get<3>(*best));
    }
  }

  /// No cross products while there is a choice; then the fewest rows; then what can be fetched in an earlier round.
  void complete_greedily() {
    complete([this](size_t i) {
      const Size& size = inputs_[i].size;
      const bool is_crossed = !is_connected(i) && size.rows > 1 && !so_far_.domains.empty();
      const double growth = joined_rows(so_far_, size) / std::max(so_far_.rows, 1e-9);
      const bool keeps_size = growth > 0.7 && growth < 1.5;
      return std::tuple(is_crossed, keeps_size ? 1 : growth, round_of(i));
    });
  }

  double cost() const { return cost_; }
  const std::vector<size_t>& order() const { return order_; }

 private:
  bool is_connected(size_t input) const {
    return std::ranges::any_of(inputs_[input].size.domains,
                               [&](const auto& entry) { return bound_at_.contains(entry.first); });
  }

  /// After how many round trips the input's keys are known.
  size_t round_of(size_t input) const {
    size_t round = 0;
    for (const auto& [variable, values] : inputs_[input].size.domains) {
      if (const auto bound = bound_at_.find(variable); bound != bound_at_.end()) round = std::max(round, bound->second);
    }
    return round;
  }

  double cost_of(size_t input) const {
    const Size& size = inputs_[input].size;
    const double rows = joined_rows(so_far_, size);
    const auto is_bound = [&](const sparql::Variable& variable) { return bound_at_.contains(variable); };
    double fetched = size.fetched_rows;
    if (std::ranges::any_of(size.keyable, is_bound)) {
      fetched = std::min(fetched, so_far_.rows * static_cast<double>(size.sources) + std::min(rows, size.rows));
    }
    return fetched * size.row_cost + rows;
  }

  std::span<const JoinInput> inputs_;
  std::vector<bool> placed_;
  std::vector<size_t> order_;
  Size so_far_;
  std::map<sparql::Variable, size_t> bound_at_;
  sparql::VariableSet bound_addresses_;
  double cost_ = 0;
};

}  // namespace

std::vector<size_t> cheapest_order(std::span<const JoinInput> inputs, const Size* keys) {
  std::optional<Chain> best(std::in_place, inputs, keys);
  best->complete_greedily();
  if (inputs.size() > kMostStarts || std::ranges::any_of(inputs, &JoinInput::goes_first)) return best->order();
  for (size_t first = 0; first < inputs.size(); ++first) {
    Chain chain(inputs, keys);
    // Only the first input gets the keys of the whole join.
    const auto is_key = [&](const sparql::Variable& variable) { return keys->domains.contains(variable); };
    if (!chain.is_ready(first) || (keys != nullptr && std::ranges::none_of(inputs[first].size.keyable, is_key)))
      continue;
    chain.append(first);
    chain.complete_greedily();
    if (chain.cost() < 0.99 * best->cost()) best.emplace(std::move(chain));
  }
  return best->order();
}

std::vector<size_t> written_order(std::span<const JoinInput> inputs) {
  Chain chain(inputs, nullptr);
  chain.complete([](size_t) { return 0; });
  return chain.order();
}

}  // namespace weft::planner
