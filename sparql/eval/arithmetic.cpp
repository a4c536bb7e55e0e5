#include "sparql/eval/functions.h"

namespace weft::sparql::eval {
namespace {

using Result = std::optional<Number>;
/// A unary operation gets its operand twice.
using Operation = Result (*)(const Number& a, const Number& b);

class ArithmeticNode final : public Node {
 public:
  ArithmeticNode(Nodes operands, Operation operation) : operands_(std::move(operands)), operation_(operation) {}

  Numbers numbers(Frame& frame, Rows rows) const override {
    Numbers left = operands_.front()->numbers(frame, rows);
    const Numbers second = operands_.size() > 1 ? operands_.back()->numbers(frame, rows) : Numbers();
    const Numbers& right = operands_.size() > 1 ? second : left;
    for (size_t i = 0; i < rows.size(); ++i) left[i] = left[i] && right[i] ? operation_(*left[i], *right[i]) : Result();
    return left;
  }

  rdf::Column terms(Frame& frame, Rows rows) const override {
    const Numbers values = numbers(frame, rows);
    rdf::Column result(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      if (values[i]) result[i] = values[i]->to_term(frame.arena);
    }
    return result;
  }

  bool is_numeric() const override { return true; }

 private:
  Nodes operands_;
  Operation operation_;
};

Operation find_operation(Function function) {
  switch (function) {
    case Function::Add: return [](const Number& a, const Number& b) -> Result { return a + b; };
    case Function::Subtract: return [](const Number& a, const Number& b) -> Result { return a - b; };
    case Function::Multiply: return [](const Number& a, const Number& b) -> Result { return a * b; };
    case Function::Divide: return [](const Number& a, const Number& b) -> Result { return divide(a, b); };
    case Function::UnaryPlus: return [](const Number& a, const Number&) -> Result { return a; };
    case Function::UnaryMinus: return [](const Number& a, const Number&) -> Result { return -a; };
    case Function::Abs: return [](const Number& a, const Number&) -> Result { return a.abs(); };
    case Function::Round: return [](const Number& a, const Number&) -> Result { return a.round(); };
    case Function::Ceil: return [](const Number& a, const Number&) -> Result { return a.ceil(); };
    case Function::Floor: return [](const Number& a, const Number&) -> Result { return a.floor(); };
    default: return nullptr;
  }
}

}  // namespace

NodePtr compile_arithmetic(Function function, Nodes& arguments) {
  const Operation operation = find_operation(function);
  return operation != nullptr ? std::make_unique<ArithmeticNode>(std::move(arguments), operation) : nullptr;
}

}  // namespace weft::sparql::eval
