#include "sparql/accumulator.h"

#include <tuple>
#include <utility>

#include "rdf/xsd/number.h"
#include "sparql/eval/functions.h"
#include "sparql/eval/term_order.h"
#include "weft/error.h"

namespace weft::sparql {
namespace {

using rdf::Arena;
using rdf::Count;
using rdf::Term;
using rdf::xsd::Number;

Number number_of(Count count) { return {Number::Type::Integer, rdf::xsd::Decimal::from_count(count)}; }

// A rule folds values into the State of one group, and says how many bytes it holds beside the states.

struct Counting {
  using State = Count;

  static void add(State& state, Term value, Count count) {
    if (value.is_bound()) state = rdf::add_counts(state, count);
  }
  static Term result(State state, Arena& arena) { return number_of(state).to_term(arena); }
  static size_t bytes() { return 0; }
};

struct Summing {
  struct State {
    Number sum;
    Count count = 0;
    bool failed = false;
  };

  static void add(State& state, Term value, Count count) {
    const auto number = Number::of(value);
    if (number) state.sum = state.sum + (count == 1 ? *number : *number * number_of(count));
    state.count = rdf::add_counts(state.count, count);
    state.failed |= !number;
  }
  Term result(const State& state, Arena& arena) const {
    if (state.failed) return {};
    return (averages && state.count > 0 ? *divide(state.sum, number_of(state.count)) : state.sum).to_term(arena);
  }
  static size_t bytes() { return 0; }

  bool averages = false;
};

struct Sampling {
  using State = Term;

  void add(State& state, Term value, Count /*count*/) {
    if (!state.is_bound()) state = kept.copy(value);
  }
  static Term result(State state, Arena& arena) { return arena.copy(state); }
  size_t bytes() const { return kept.bytes(); }

  Arena kept;
};

/// MIN and MAX.
struct Choosing {
  struct State {
    Term best;
    eval::SortKey key;
    bool failed = false;
  };

  void add(State& state, Term value, Count /*count*/) {
    state.failed |= !value.is_bound();
    if (state.failed) return;
    const eval::SortKey key = eval::sort_key(value);
    if (state.best.is_bound() && compare(value, key, state) != wanted) return;
    state.best = kept.copy(value);
    state.key = key;
  }
  static Term result(const State& state, Arena& arena) { return state.failed ? Term() : arena.copy(state.best); }
  size_t bytes() const { return kept.bytes(); }

  /// Among equal values it goes by spelling, so that the order of arrival does not show.
  static std::weak_ordering compare(Term value, eval::SortKey key, const State& state) {
    std::weak_ordering order = std::tie(key.rank, key.prefix) <=> std::tie(state.key.rank, state.key.prefix);
    if (std::is_neq(order) || value == state.best) return order;
    order = eval::break_tie(value, state.best);
    return std::is_neq(order) ? order : rdf::to_ntriples(value) <=> rdf::to_ntriples(state.best);
  }

  /// Frees the text of the terms that were beaten, once that is most of it.
  void compact(std::span<State> states) {
    constexpr size_t kSlackBytes = size_t{1} << 20;
    if (kept.bytes() < 2 * live_bytes + states.size_bytes() + kSlackBytes) return;
    Arena fresh;
    for (State& state : states) state.best = fresh.copy(state.best);
    kept = std::move(fresh);
    live_bytes = kept.bytes();
  }

  std::weak_ordering wanted;
  Arena kept;
  size_t live_bytes = 0;
};

struct Concatenating {
  struct State {
    std::string text;
    bool started = false, failed = false;
  };

  void add(State& state, Term value, Count count) {
    state.failed |= !eval::is_string(value);
    if (state.failed) return;
    const size_t step = value.text().size() + separator.size();
    if (step == 0) count = 1;
    if (step > 0 && count > (rdf::kMaxTermBytes - state.text.size()) / step) {
      throw Error("GROUP_CONCAT makes a string that is larger than the limit of 256 MB");
    }
    text_bytes += count * step;
    for (; count > 0; --count) {
      if (std::exchange(state.started, true)) state.text += separator;
      state.text += value.text();
    }
  }
  static Term result(const State& state, Arena& arena) { return state.failed ? Term() : arena.string(state.text); }
  size_t bytes() const { return text_bytes; }

  std::string separator;
  size_t text_bytes = 0;
};

template <class Rule>
class RuleAccumulator final : public Accumulator {
 public:
  explicit RuleAccumulator(Rule rule) : rule_(std::move(rule)) {}

  void add(size_t group_count, std::span<const uint32_t> groups, std::span<const Term> values,
           std::span<const Count> counts) override {
    grow(group_count);
    const Term any_row = Term::integer(0);
    for (size_t i = 0; i < groups.size(); ++i) {
      rule_.add(states_[groups[i]], values.empty() ? any_row : values[i], counts.empty() ? 1 : counts[i]);
    }
    if constexpr (requires { rule_.compact(states_); }) rule_.compact(states_);
  }

  rdf::Column finish(size_t group_count, Arena& arena) override {
    grow(group_count);
    rdf::Column results(group_count);
    for (size_t group = 0; group < group_count; ++group) results[group] = rule_.result(states_[group], arena);
    return results;
  }

  size_t bytes() const override { return states_.capacity() * sizeof(typename Rule::State) + rule_.bytes(); }

 private:
  void grow(size_t group_count) { states_.resize(std::max(states_.size(), group_count)); }

  Rule rule_;
  std::vector<typename Rule::State> states_;
};

template <class Rule>
std::unique_ptr<Accumulator> following(Rule rule) {
  return std::make_unique<RuleAccumulator<Rule>>(std::move(rule));
}

}  // namespace

std::unique_ptr<Accumulator> make_accumulator(const Aggregate& aggregate) {
  switch (aggregate.kind) {
    case Aggregate::Kind::Count: return following(Counting());
    case Aggregate::Kind::Sum: return following(Summing());
    case Aggregate::Kind::Avg: return following(Summing{.averages = true});
    case Aggregate::Kind::Min: return following(Choosing{.wanted = std::weak_ordering::less});
    case Aggregate::Kind::Max: return following(Choosing{.wanted = std::weak_ordering::greater});
    case Aggregate::Kind::Sample: return following(Sampling());
    case Aggregate::Kind::GroupConcat: break;
  }
  return following(Concatenating{.separator = aggregate.separator});
}

}  // namespace weft::sparql
