#include "planner/join_order.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace weft::planner {
namespace {

// The search keeps this many partial orders of each length, so it is exhaustive for small joins and greedy for huge
// ones.
size_t beam_width(size_t inputs) { return inputs <= 16 ? 24 : inputs <= 40 ? 4 : 1; }

/// An input, or a branch of inputs, with its variables numbered.
struct Piece {
  struct Use {
    size_t variable;
    double domain;
    bool is_keyable;
  };

  std::vector<size_t> inputs;
  std::vector<Use> uses;
  double rows = 1;
  /// To fetch it without keys, and for one row or key.
  double whole_cost = 0, row_cost = 1;
  double key_rows = 1;
  /// The inputs that must come earlier.
  std::vector<size_t> after;
};

/// Some pieces, joined in order.
struct Chain {
  std::vector<const Piece*> pieces;
  std::vector<bool> has_input;
  /// For each variable; 0 while it is not bound.
  std::vector<double> domains;
  double rows = 1, cost = 0;
};

struct Step {
  double rows, cost;
  bool is_connected;
};

Step step_of(const Chain& chain, const Piece& piece) {
  double rows = chain.rows * piece.rows;
  double keys = 1;
  double fetched_share = 1;
  bool is_connected = false;
  bool has_keys = false;
  for (const Piece::Use& use : piece.uses) {
    const double domain = chain.domains[use.variable];
    if (domain == 0) continue;
    is_connected = true;
    rows /= std::max(domain, use.domain);
    if (!use.is_keyable) continue;
    has_keys = true;
    keys *= domain;
    fetched_share /= std::max(domain, use.domain);
  }
  rows = bounded_rows(rows, chain.rows, piece.rows);
  keys = std::min(keys, chain.rows);
  const double keyed_cost = (keys * piece.key_rows + piece.rows * std::min(1.0, keys * fetched_share)) * piece.row_cost;
  return {rows, chain.cost + rows + (has_keys ? std::min(keyed_cost, piece.whole_cost) : piece.whole_cost),
          is_connected};
}

Chain extended(Chain chain, const Piece& piece) {
  const Step step = step_of(chain, piece);
  chain.rows = step.rows;
  chain.cost = step.cost;
  chain.pieces.push_back(&piece);
  for (const size_t input : piece.inputs) chain.has_input[input] = true;
  for (const Piece::Use& use : piece.uses) {
    double& domain = chain.domains[use.variable];
    domain = domain == 0 ? use.domain : std::min(domain, use.domain);
  }
  return chain;
}

bool can_follow(const Chain& chain, const Piece& piece) {
  const auto is_placed = [&](size_t input) { return chain.has_input[input]; };
  return std::ranges::none_of(piece.inputs, is_placed) && std::ranges::all_of(piece.after, is_placed);
}

/// The inputs that must come before this one. It never makes a cycle.
std::vector<size_t> predecessors(std::span<const JoinInput> inputs, size_t input) {
  const auto precedence = [&](size_t i) { return std::tuple(!inputs[i].goes_first, !inputs[i].addresses.empty(), i); };
  std::vector<size_t> earlier;
  for (size_t other = 0; other < inputs.size(); ++other) {
    const bool matters = inputs[other].goes_first || inputs[other].possible.intersects(inputs[input].addresses);
    if (matters && precedence(other) < precedence(input)) earlier.push_back(other);
  }
  return earlier;
}

class Search {
 public:
  Search(std::span<const JoinInput> inputs, const Size* keys) : inputs_(inputs.size()) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Size& size = inputs[i].size;
      Piece& piece = pieces_.emplace_back(
          Piece{{i}, {}, size.rows, size.fetched_rows * size.row_cost, size.row_cost, size.key_rows()});
      for (const auto& [variable, domain] : size.domains) {
        piece.uses.push_back({number_of(variable), size.domain(variable), size.keyable.contains(variable)});
      }
      piece.after = predecessors(inputs, i);
    }
    alone_ = {.has_input = std::vector<bool>(inputs_), .domains = std::vector<double>(numbers_.size())};
    start_ = alone_;
    if (keys == nullptr) return;
    start_.rows = keys->rows;
    for (const auto& [variable, domain] : keys->domains) {
      if (numbers_.contains(variable)) start_.domains[numbers_[variable]] = std::max(1.0, domain);
    }
  }

  /// A look-up by a constant and the pattern that it gives keys to are often cheaper by themselves than keyed by the
  /// rest.
  void add_branches() {
    for (size_t first = 0; first < inputs_; ++first) {
      if (pieces_[first].uses.size() != 1 || !pieces_[first].after.empty()) continue;
      for (size_t second = 0; second < inputs_; ++second) {
        const Chain look_up = extended(alone_, pieces_[first]);
        const Piece& next = pieces_[second];
        if (next.uses.size() < 2 || !next.after.empty() || !step_of(look_up, next).is_connected) continue;
        const Chain pair = extended(look_up, next);
        Piece branch{.inputs = {first, second}, .rows = pair.rows, .whole_cost = pair.cost};
        for (const Piece::Use& use : next.uses)
          branch.uses.push_back({use.variable, pair.domains[use.variable], false});
        pieces_.push_back(std::move(branch));
      }
    }
  }

  JoinOrder best() const {
    // By the number of inputs joined. A branch skips a level.
    std::vector<std::vector<Candidate>> candidates(inputs_ + 2);
    std::vector<std::vector<Chain>> chains(inputs_ + 1);
    chains[0] = {start_};
    for (size_t length = 0; length < inputs_; ++length) {
      for (const Chain& chain : chains[length]) offer_steps(chain, length, candidates);
      chains[length + 1] = cheapest(candidates[length + 1]);
      candidates[length + 1] = {};
      if (length > 0) chains[length - 1] = {};
    }
    return in_rounds(chains[inputs_].front());
  }

  JoinOrder as_written() const {
    JoinOrder order;
    for (Chain chain = start_; order.size() < inputs_;) {
      const auto next = std::ranges::find_if(pieces_, [&](const Piece& piece) { return can_follow(chain, piece); });
      chain.has_input[next->inputs[0]] = true;
      order.push_back(next->inputs);
    }
    return order;
  }

 private:
  struct Candidate {
    const Chain* chain;
    const Piece* piece;
    double rank;
  };

  size_t number_of(const sparql::Variable& variable) {
    return numbers_.try_emplace(variable, numbers_.size()).first->second;
  }

  void offer_steps(const Chain& chain, size_t length, std::vector<std::vector<Candidate>>& candidates) const {
    std::vector<std::pair<const Piece*, Step>> steps;
    for (const Piece& piece : pieces_) {
      // As the first, a branch is the same as its two inputs.
      if (can_follow(chain, piece) && (length > 0 || piece.inputs.size() == 1))
        steps.emplace_back(&piece, step_of(chain, piece));
    }
    const bool can_connect = std::ranges::any_of(steps, [](const auto& entry) { return entry.second.is_connected; });
    for (const auto& [piece, step] : steps) {
      // No cross products while there is a choice. And only the first input gets the keys of the whole join.
      if (can_connect && !step.is_connected && (length == 0 || piece->rows > 1)) continue;
      const size_t joined = length + piece->inputs.size();
      // The rows of an unfinished chain will still have to be sent on as keys.
      const double ahead = joined < inputs_ ? step.rows * piece->row_cost : 0;
      candidates[joined].push_back({&chain, piece, step.cost + ahead});
    }
  }

  std::vector<Chain> cheapest(std::vector<Candidate>& candidates) const {
    std::ranges::stable_sort(candidates, {}, &Candidate::rank);
    std::vector<Chain> kept;
    for (const Candidate& candidate : candidates) {
      if (kept.size() == beam_width(inputs_)) break;
      Chain chain = extended(*candidate.chain, *candidate.piece);
      if (std::ranges::count(kept, chain.has_input, &Chain::has_input) == 0) kept.push_back(std::move(chain));
    }
    return kept;
  }

  /// Between two steps that drop rows, the order hardly matters to the cost. Those whose keys are known at the same
  /// time are put side by side there, so that they can share a round trip.
  JoinOrder in_rounds(const Chain& best) const {
    Chain chain = start_;
    std::vector<size_t> known_after(numbers_.size());
    std::vector<std::tuple<size_t, size_t, size_t>> places;
    size_t segment = 0;
    for (const Piece* piece : best.pieces) {
      size_t round = 0;
      for (const Piece::Use& use : piece->uses) round = std::max(round, known_after[use.variable]);
      for (const Piece::Use& use : piece->uses) {
        if (known_after[use.variable] == 0) known_after[use.variable] = round + 1;
      }
      const Step step = step_of(chain, *piece);
      const bool stays = places.empty() || step.rows < 0.7 * chain.rows || !step.is_connected || !piece->after.empty();
      segment += stays ? 1 : 0;
      places.emplace_back(segment, stays ? 0 : round, places.size());
      chain = extended(std::move(chain), *piece);
    }
    std::ranges::sort(places);
    JoinOrder order;
    for (const auto& place : places) order.push_back(best.pieces[std::get<2>(place)]->inputs);
    return order;
  }

  size_t inputs_;
  std::map<sparql::Variable, size_t> numbers_;
  std::vector<Piece> pieces_;
  /// Nothing joined yet: without and with the keys of the whole join.
  Chain alone_, start_;
};

}  // namespace

JoinOrder cheapest_order(std::span<const JoinInput> inputs, const Size* keys) {
  Search search(inputs, keys);
  if (beam_width(inputs.size()) > 1) search.add_branches();
  return search.best();
}

JoinOrder written_order(std::span<const JoinInput> inputs) { return Search(inputs, nullptr).as_written(); }

}  // namespace weft::planner
