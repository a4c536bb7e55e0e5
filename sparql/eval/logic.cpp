// The functional forms, which do not evaluate every argument for every row, or do not pass on every error.

#include <algorithm>
#include <numeric>

#include "sparql/eval/functions.h"

namespace weft::sparql::eval {
namespace {

/// Some of the rows that a node was asked for, each with the place of its result.
struct Subset {
  explicit Subset(Rows all) : rows(all.begin(), all.end()), places(all.size()) {
    std::iota(places.begin(), places.end(), 0);
  }

  void keep_places(const auto& wanted) {
    size_t kept = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      rows[kept] = rows[i];
      places[kept] = places[i];
      kept += wanted(places[i]) ? 1 : 0;
    }
    rows.resize(kept);
    places.resize(kept);
  }

  void evaluate_into(rdf::Column& result, const Node& node, Frame& frame) const {
    if (rows.empty()) return;
    const rdf::Column values = node.terms(frame, rows);
    for (size_t i = 0; i < values.size(); ++i) result[places[i]] = values[i];
  }

  rdf::Selection rows, places;
};

/// `||` and `&&`: one decisive operand settles a row, whatever errors the others give.
class ConnectiveNode final : public TestNode {
 public:
  ConnectiveNode(Nodes operands, bool decisive) : operands_(std::move(operands)), decisive_(decisive) {}

  Truths truths(Frame& frame, Rows rows) const override {
    const Truth neutral = truth_of(!decisive_);
    Truths result(rows.size(), neutral);
    Subset open(rows);
    for (const NodePtr& operand : operands_) {
      if (open.rows.empty()) break;
      const Truths found = operand->truths(frame, open.rows);
      for (size_t i = 0; i < found.size(); ++i) {
        if (found[i] != neutral) result[open.places[i]] = found[i];
      }
      open.keep_places([&](uint32_t place) { return result[place] != truth_of(decisive_); });
    }
    return result;
  }

 private:
  Nodes operands_;
  bool decisive_;
};

class NotNode final : public TestNode {
 public:
  explicit NotNode(NodePtr operand) : operand_(std::move(operand)) {}

  Truths truths(Frame& frame, Rows rows) const override {
    Truths result = operand_->truths(frame, rows);
    for (Truth& truth : result) truth = truth == Truth::Error ? truth : truth_of(truth == Truth::False);
    return result;
  }

 private:
  NodePtr operand_;
};

class BoundNode final : public TestNode {
 public:
  explicit BoundNode(NodePtr operand) : operand_(std::move(operand)) {}

  Truths truths(Frame& frame, Rows rows) const override {
    Truths result(rows.size());
    std::ranges::transform(operand_->terms(frame, rows), result.begin(),
                           [](Term term) { return truth_of(term.is_bound()); });
    return result;
  }

 private:
  NodePtr operand_;
};

class IfNode final : public Node {
 public:
  explicit IfNode(Nodes arguments) : arguments_(std::move(arguments)) {}

  rdf::Column terms(Frame& frame, Rows rows) const override {
    const Truths condition = arguments_[0]->truths(frame, rows);
    rdf::Column result(rows.size());
    for (const Truth branch : {Truth::True, Truth::False}) {
      Subset taken(rows);
      taken.keep_places([&](uint32_t place) { return condition[place] == branch; });
      taken.evaluate_into(result, *arguments_[branch == Truth::True ? 1 : 2], frame);
    }
    return result;
  }

 private:
  Nodes arguments_;
};

class CoalesceNode final : public Node {
 public:
  explicit CoalesceNode(Nodes choices) : choices_(std::move(choices)) {}

  rdf::Column terms(Frame& frame, Rows rows) const override {
    rdf::Column result(rows.size());
    Subset open(rows);
    for (const NodePtr& choice : choices_) {
      open.evaluate_into(result, *choice, frame);
      open.keep_places([&](uint32_t place) { return !result[place].is_bound(); });
    }
    return result;
  }

 private:
  Nodes choices_;
};

}  // namespace

NodePtr compile_logic(Function function, Nodes& arguments) {
  switch (function) {
    case Function::Or: return std::make_unique<ConnectiveNode>(std::move(arguments), true);
    case Function::And: return std::make_unique<ConnectiveNode>(std::move(arguments), false);
    case Function::Not: return std::make_unique<NotNode>(std::move(arguments[0]));
    case Function::Bound: return std::make_unique<BoundNode>(std::move(arguments[0]));
    case Function::If: return std::make_unique<IfNode>(std::move(arguments));
    case Function::Coalesce: return std::make_unique<CoalesceNode>(std::move(arguments));
    default: return nullptr;
  }
}

}  // namespace weft::sparql::eval
