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
  static void merge(State& state, State other) { state = rdf::add_counts(state, other); }
  static Term result(State state, Arena& arena) {
    return state <= INT64_MAX ? Term::integer(static_cast<int64_t>(state)) : number_of(state).to_term(arena);
  }
  static size_t bytes() { return 0; }
};

struct Summing {
  /// Most sums are of small integers, and need no Number.
  struct State {
    Count count = 0;
    int64_t whole = 0;
    std::unique_ptr<Number> rest;
    bool failed = false;
  };

  void add(State& state, Term value, Count count) {
    state.count = rdf::add_counts(state.count, count);
    int64_t sum = 0;
    if (value.type() == rdf::TermType::SmallInteger && count <= INT64_MAX &&
        !__builtin_mul_overflow(value.small_integer(), static_cast<int64_t>(count), &sum) &&
        !__builtin_add_overflow(sum, state.whole, &sum)) {
      state.whole = sum;
    } else if (const auto number = Number::of(value)) {
      add_to_rest(state, count == 1 ? *number : *number * number_of(count));
    } else {
      state.failed = true;
    }
  }
  void merge(State& state, const State& other) {
    state.count = rdf::add_counts(state.count, other.count);
    state.failed |= other.failed;
    add_to_rest(state, sum_of(other));
  }
  Term result(const State& state, Arena& arena) const {
    if (state.failed) return {};
    if (averages && state.count > 0) return divide(sum_of(state), number_of(state.count))->to_term(arena);
    return state.rest ? sum_of(state).to_term(arena) : Term::integer(state.whole);
  }
  size_t bytes() const { return numbers * sizeof(Number); }

  static Number sum_of(const State& state) {
    return state.rest ? Number(state.whole) + *state.rest : Number(state.whole);
  }
  void add_to_rest(State& state, const Number& number) {
    if (!state.rest) {
      state.rest = std::make_unique<Number>();
      ++numbers;
    }
    *state.rest = *state.rest + number;
  }

  bool averages = false;
  size_t numbers = 0;
};

struct Sampling {
  using State = Term;

  void add(State& state, Term value, Count /*count*/) {
    if (!state.is_bound()) state = kept.copy(value);
  }
  void merge(State& state, State other) { add(state, other, 1); }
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
  void merge(State& state, const State& other) {
    state.failed |= other.failed;
    if (other.best.is_bound()) add(state, other.best, 1);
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
  void merge(State& state, const State& other) {
    state.failed |= other.failed;
    if (other.started) add(state, Term::string(other.text), 1);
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
    if (states_.size() > groups.size()) {
      for (const uint32_t group : groups) __builtin_prefetch(&states_[group]);
    }
    const Term any_row = Term::integer(0);
    for (size_t i = 0; i < groups.size(); ++i) {
      rule_.add(states_[groups[i]], values.empty() ? any_row : values[i], counts.empty() ? 1 : counts[i]);
    }
    if constexpr (requires { rule_.compact(states_); }) rule_.compact(states_);
  }

  void merge(const Accumulator& other) override {
    const auto& more = dynamic_cast<const RuleAccumulator&>(other).states_;
    grow(more.size());
    for (size_t group = 0; group < more.size(); ++group) rule_.merge(states_[group], more[group]);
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
