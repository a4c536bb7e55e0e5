#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "rdf/xsd/value.h"
#include "sparql/eval/functions.h"

namespace weft::sparql::eval {
namespace {

using rdf::xsd::Precision;
using rdf::xsd::Value;

class ComparisonNode final : public TestNode {
 public:
  ComparisonNode(Function function, NodePtr left, NodePtr right)
      : function_(function), left_(std::move(left)), right_(std::move(right)) {
    if (right_->constant() != nullptr) constant_.emplace(*right_->constant());
  }

  Truths truths(Frame& frame, Rows rows) const override {
    const auto computes_numbers = [](const Node& node) { return node.is_numeric() && node.constant() == nullptr; };
    // `=` tells other types from errors, and `numbers` does not.
    const bool numeric = is_equality() ? left_->is_numeric() && right_->is_numeric()
                                       : computes_numbers(*left_) || computes_numbers(*right_);
    return numeric ? compare_numbers(frame, rows) : compare_terms(frame, rows);
  }

 private:
  bool is_equality() const { return function_ == Function::Equal || function_ == Function::NotEqual; }

  Truth judge(std::partial_ordering order) const {
    switch (function_) {
      case Function::Equal: return truth_of(std::is_eq(order));
      case Function::NotEqual: return truth_of(std::is_neq(order));
      case Function::Less: return truth_of(std::is_lt(order));
      case Function::LessOrEqual: return truth_of(std::is_lteq(order));
      case Function::Greater: return truth_of(std::is_gt(order));
      default: return truth_of(std::is_gteq(order));
    }
  }

  Truth judge_equality(bool equal) const { return truth_of(equal == (function_ == Function::Equal)); }

  Truth judge(const Value& a, const Value& b) const {
    if (is_equality()) {
      const auto same = equal(a, b);
      return same ? judge_equality(*same) : Truth::Error;
    }
    const auto found = order(a, b);
    return found ? judge(*found) : Truth::Error;
  }

  Truths compare_numbers(Frame& frame, Rows rows) const {
    const Numbers a = left_->numbers(frame, rows);
    const Numbers b = right_->numbers(frame, rows);
    Truths result(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) result[i] = a[i] && b[i] ? judge(*a[i] <=> *b[i]) : Truth::Error;
    return result;
  }

  Truths compare_terms(Frame& frame, Rows rows) const {
    const rdf::Column a = left_->terms(frame, rows);
    const rdf::Column b = right_->terms(frame, rows);
    Truths result(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      const TermType shared = a[i].type() == b[i].type() ? a[i].type() : TermType::Unbound;
      if (shared == TermType::SmallInteger) {
        result[i] = judge(a[i].small_integer() <=> b[i].small_integer());
      } else if (is_equality() && (shared == TermType::Iri || shared == TermType::String)) {
        result[i] = judge_equality(a[i] == b[i]);
      } else {
        result[i] = constant_ ? judge(Value(a[i]), *constant_) : judge(Value(a[i]), Value(b[i]));
      }
    }
    return result;
  }

  Function function_;
  NodePtr left_, right_;
  std::optional<Value> constant_;
};

/// One spelling for the value, where that is cheap. Two values that both have a key are equal just if their keys are.
std::optional<Term> key_of(const Value& value) {
  if (value.term.is_bound() && value.term.type() <= TermType::LangString) return value.term;
  const auto* number = value.as<Number>();
  const auto whole = number != nullptr && number->is_exact() ? number->exact().to_int64() : std::nullopt;
  return whole ? std::optional(Term::integer(*whole)) : std::nullopt;
}

/// Adds one comparison to the `||` that IN stands for.
void add_candidate(Truth& so_far, const Value& value, const Value& candidate) {
  if (so_far == Truth::True) return;
  if (const Truth found = truth_of(equal(value, candidate)); found != Truth::False) so_far = found;
}

/// Constants, among which those that can equal a value are found without a look at all.
class Candidates {
 public:
  bool empty() const { return all_.empty(); }

  void add(const Value& constant) {
    const Term key = equality_key(constant, Precision::Float);
    const Term finer = equality_key(constant, Precision::Double);
    by_key_[key].push_back(all_.size());
    if (finer.is_bound()) by_double_[finer].push_back(all_.size());
    has_float_ |= constant.term.type() == TermType::Float;
    all_.push_back(constant);
    has_odd_one_ |= constant.is_unknown() || !key.is_bound();
    if (const auto* day = day_of(constant)) (day->zone_minutes ? has_day_with_zone_ : has_day_without_zone_) = true;
  }

  void compare(Truth& so_far, const Value& value) const {
    if (empty()) return;
    const Term finer = has_float_ ? Term() : equality_key(value, Precision::Double);
    const Term key = finer.is_bound() ? finer : equality_key(value, Precision::Float);
    const auto& index_of_key = finer.is_bound() ? by_double_ : by_key_;
    if (const auto alike = index_of_key.find(key); alike != index_of_key.end()) {
      for (const size_t index : alike->second) add_candidate(so_far, value, all_[index]);
    }
    // Only with these can one that has another key be equal, or an error.
    const auto* day = day_of(value);
    const bool zones_differ = day != nullptr && (day->zone_minutes ? has_day_without_zone_ : has_day_with_zone_);
    if (!has_odd_one_ && !value.is_unknown() && key.is_bound() && !zones_differ) return;
    for (size_t i = 0; i < all_.size() && so_far != Truth::True; ++i) add_candidate(so_far, value, all_[i]);
  }

 private:
  static const rdf::xsd::DateTime* day_of(const Value& value) {
    return value.term.type() == TermType::Date ? value.as<rdf::xsd::DateTime>() : nullptr;
  }

  std::vector<Value> all_;
  boost::unordered_flat_map<Term, std::vector<size_t>, rdf::TermHash> by_key_, by_double_;
  bool has_float_ = false, has_odd_one_ = false, has_day_with_zone_ = false, has_day_without_zone_ = false;
};

class InNode final : public TestNode {
 public:
  explicit InNode(Nodes arguments) : value_(std::move(arguments.front())) {
    for (NodePtr& candidate : std::span(arguments).subspan(1)) {
      if (candidate->constant() == nullptr) {
        varying_.push_back(std::move(candidate));
        continue;
      }
      const Value constant(*candidate->constant());
      const auto key = key_of(constant);
      if (key) keys_.insert(*key);
      (key ? keyed_ : unkeyed_).add(constant);
    }
  }

  Truths truths(Frame& frame, Rows rows) const override {
    const rdf::Column values = value_->terms(frame, rows);
    Truths result(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) result[i] = among_constants(Value(values[i]));
    for (const NodePtr& candidate : varying_) {
      const rdf::Column others = candidate->terms(frame, rows);
      for (size_t i = 0; i < rows.size(); ++i) add_candidate(result[i], Value(values[i]), Value(others[i]));
    }
    return result;
  }

 private:
  Truth among_constants(const Value& value) const {
    if (!value.term.is_bound()) return keyed_.empty() && unkeyed_.empty() ? Truth::False : Truth::Error;
    Truth found = Truth::False;
    if (const auto key = key_of(value)) {
      if (keys_.contains(*key)) return Truth::True;
    } else {
      keyed_.compare(found, value);
    }
    unkeyed_.compare(found, value);
    return found;
  }

  NodePtr value_;
  Nodes varying_;
  Candidates keyed_, unkeyed_;
  boost::unordered_flat_set<Term, rdf::TermHash> keys_;
};

/// Puts a constant on the right, where it is parsed once.
NodePtr make_comparison(Function function, Function mirrored, Nodes& sides) {
  const bool swap = sides[0]->constant() != nullptr;
  if (swap) std::swap(sides[0], sides[1]);
  return std::make_unique<ComparisonNode>(swap ? mirrored : function, std::move(sides[0]), std::move(sides[1]));
}

}  // namespace

NodePtr compile_comparison(Function function, Nodes& arguments) {
  switch (function) {
    case Function::Equal:
    case Function::NotEqual: return make_comparison(function, function, arguments);
    case Function::Less: return make_comparison(function, Function::Greater, arguments);
    case Function::LessOrEqual: return make_comparison(function, Function::GreaterOrEqual, arguments);
    case Function::Greater: return make_comparison(function, Function::Less, arguments);
    case Function::GreaterOrEqual: return make_comparison(function, Function::LessOrEqual, arguments);
    case Function::In: return std::make_unique<InNode>(std::move(arguments));
    case Function::EqualityKey:
      return make_strict(arguments, [](Arguments in, Frame&) {
        return equality_key(Value(in[0]), static_cast<Precision>(in[1].small_integer()));
      });
    default: return nullptr;
  }
}

}  // namespace weft::sparql::eval
