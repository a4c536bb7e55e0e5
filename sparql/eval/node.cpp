#include "sparql/eval/node.h"

#include <algorithm>
#include <array>

#include "rdf/xsd/value.h"
#include "weft/error.h"

namespace weft::sparql::eval {
namespace {

class ConstantNode final : public Node {
 public:
  explicit ConstantNode(Term term) : term_(term), number_(Number::of(term)) {}

  rdf::Column terms(Frame& /*frame*/, Rows rows) const override { return rdf::Column(rows.size(), term_); }
  Numbers numbers(Frame& /*frame*/, Rows rows) const override { return Numbers(rows.size(), number_); }
  const Term* constant() const override { return &term_; }
  bool is_numeric() const override { return number_.has_value(); }

 private:
  Term term_;
  std::optional<Number> number_;
};

class VariableNode final : public Node {
 public:
  explicit VariableNode(Variable name) : name_(std::move(name)) {}

  rdf::Column terms(Frame& frame, Rows rows) const override {
    rdf::Column values(rows.size());
    if (const rdf::Column* column = frame.batch.find(name_)) {
      for (size_t i = 0; i < rows.size(); ++i) values[i] = (*column)[rows[i]];
    }
    return values;
  }

 private:
  Variable name_;
};

}  // namespace

void Frame::refuse_size() const {
  throw Error("expressions build more than " + std::to_string(most_bytes >> 20) +
              " MB for one batch of rows; raise 'memory_limit', or lower 'batch_rows'");
}

void Frame::check_stop() const {
  if (stop.stop_requested()) throw Cancelled();
}

Truths Node::truths(Frame& frame, Rows rows) const {
  Truths result(rows.size());
  std::ranges::transform(terms(frame, rows), result.begin(),
                         [](Term term) { return truth_of(rdf::xsd::effective_boolean_value(term)); });
  return result;
}

Numbers Node::numbers(Frame& frame, Rows rows) const {
  Numbers result;
  result.reserve(rows.size());
  for (const Term term : terms(frame, rows)) result.push_back(Number::of(term));
  return result;
}

rdf::Column TestNode::terms(Frame& frame, Rows rows) const {
  const std::array spelled = {Term::boolean(false), Term::boolean(true), Term()};
  rdf::Column result(rows.size());
  std::ranges::transform(truths(frame, rows), result.begin(),
                         [&](Truth truth) { return spelled[static_cast<size_t>(truth)]; });
  return result;
}

NodePtr make_constant(Term term) { return std::make_unique<ConstantNode>(term); }
NodePtr make_variable(Variable name) { return std::make_unique<VariableNode>(std::move(name)); }

}  // namespace weft::sparql::eval
