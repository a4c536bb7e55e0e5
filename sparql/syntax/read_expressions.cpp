#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sparql/limits.h"
#include "sparql/syntax/grammar.h"

namespace weft::sparql {
namespace {

std::string arity_of(const Spelling& spelling) {
  if (spelling.min_arguments != spelling.max_arguments) {
    return fmt::format("{} or {} arguments", spelling.min_arguments, spelling.max_arguments);
  }
  return fmt::format("{} argument{}", spelling.min_arguments, spelling.min_arguments == 1 ? "" : "s");
}

/// Sees through the usual repeats, such as one COUNT in both SELECT and ORDER BY.
bool surely_equal(const Aggregate& a, const Aggregate& b) {
  if (a.kind != b.kind || a.distinct != b.distinct || a.separator != b.separator) return false;
  if (!a.argument || !b.argument) return a.argument == b.argument;
  return a.argument->as<Variable>() != nullptr && b.argument->as<Variable>() != nullptr &&
         a.argument->variables == b.argument->variables;
}

}  // namespace

const Spelling* Grammar::spelling_here(Precedence precedence) const {
  return at(Token::Kind::Keyword) ? find_spelling(token_.text, precedence) : nullptr;
}

ExprPtr Grammar::chain(Function function) {
  std::vector<ExprPtr> operands;
  do {
    operands.push_back(function == Function::Or ? chain(Function::And) : relational());
  } while (accept(spelling_of(function).text));
  return operands.size() == 1 ? operands.front() : checked_expr(Call{function, std::move(operands)});
}

ExprPtr Grammar::relational() {
  std::vector<ExprPtr> operands = {additive()};
  if (at("IN") || at("NOT")) {
    const bool negated = accept("NOT");
    expect("IN");
    expect("(");
    rest_of_list(operands);
    const ExprPtr test = checked_expr(Call{Function::In, std::move(operands)});
    return negated ? checked_expr(Call{Function::Not, {test}}) : test;
  }
  const Spelling* comparison = spelling_here(Precedence::Relational);
  if (comparison == nullptr) return operands.front();
  advance();
  operands.push_back(additive());
  return checked_expr(Call{comparison->function, std::move(operands)});
}

ExprPtr Grammar::additive() {
  ExprPtr sum = multiplicative();
  while (true) {
    const bool plus = token_.text.starts_with('+');
    if (at_number() && (plus || token_.text.starts_with('-'))) {
      token_.text.erase(0, 1);  // In `?x -1` the lexer took the operator for a sign.
    } else if (!accept("+") && !accept("-")) {
      return sum;
    }
    ExprPtr operand = multiplicative();
    sum = checked_expr(Call{plus ? Function::Add : Function::Subtract, {sum, operand}});
  }
}

ExprPtr Grammar::multiplicative() {
  ExprPtr product = unary();
  while (const Spelling* spelling = spelling_here(Precedence::Multiplicative)) {
    advance();
    ExprPtr operand = unary();
    product = checked_expr(Call{spelling->function, {product, operand}});
  }
  return product;
}

ExprPtr Grammar::unary() {
  const Spelling* spelling = spelling_here(Precedence::Unary);
  if (spelling == nullptr) return primary();
  advance();
  ExprPtr operand = primary();
  return checked_expr(Call{spelling->function, {operand}});
}

ExprPtr Grammar::primary() {
  if (++operand_count_ > kMaxExpressionOperands) {
    fail(fmt::format("the query's expressions pass the limit of {} operands; give a long list as VALUES",
                     kMaxExpressionOperands));
  }
  if (at(Token::Kind::Variable)) return make_expr(variable());
  if (at_iri()) return iri_or_call();
  if (at_constant()) return make_expr(constant());
  if (!at_constraint()) expected("an expression");
  if (const Spelling* spelling = spelling_here(Precedence::Primary)) return built_in_call(*spelling);
  if (const auto kind = find_aggregate(token_.text)) return aggregate(*kind);
  if (accept("(")) {
    ExprPtr inner = expression();
    expect(")");
    return inner;
  }
  const bool negated = accept("NOT");
  if (++exists_count_ > kMaxExists) fail(fmt::format("the query has more EXISTS than the limit of {}", kMaxExists));
  expect("EXISTS");
  const ExprPtr exists = checked_expr(Exists{group()});
  return negated ? checked_expr(Call{Function::Not, {exists}}) : exists;
}

bool Grammar::at_constraint() const {
  return at_iri() || at("(") || at("NOT") || at("EXISTS") || spelling_here(Precedence::Primary) != nullptr ||
         (at(Token::Kind::Keyword) && find_aggregate(token_.text));
}

ExprPtr Grammar::constraint() {
  if (!at_constraint()) expected("a function call, or an expression in parentheses");
  const bool named = at_iri();
  ExprPtr expr = primary();
  if (named && expr->as<NamedCall>() == nullptr) expected("'('");
  return expr;
}

ExprPtr Grammar::iri_or_call() {
  NamedCall call{.iri = iri()};
  if (!accept("(")) return make_expr(rdf::OwnedTerm::iri(call.iri));
  call.distinct = accept("DISTINCT");
  if (call.distinct && at(")")) expected("an expression");
  rest_of_list(call.arguments);
  return checked_expr(std::move(call));
}

ExprPtr Grammar::built_in_call(const Spelling& spelling) {
  const size_t offset = token_.offset;
  advance();
  expect("(");
  Call call{spelling.function};
  if (spelling.function == Function::Bound) {
    call.arguments.push_back(make_expr(variable()));
    expect(")");
  } else {
    rest_of_list(call.arguments);
  }
  if (call.arguments.size() < spelling.min_arguments || call.arguments.size() > spelling.max_arguments) {
    source_.fail(offset, fmt::format("{} takes {}", spelling.text, arity_of(spelling)));
  }
  return checked_expr(std::move(call));
}

ExprPtr Grammar::aggregate(Aggregate::Kind kind) {
  if (aggregates_ == nullptr) {
    fail(fmt::format("{} is allowed only in SELECT, HAVING and ORDER BY, and not inside another aggregate",
                     token_.text));
  }
  advance();
  expect("(");
  Aggregate call{.kind = kind, .distinct = accept("DISTINCT")};
  auto* const known = std::exchange(aggregates_, nullptr);
  if (kind != Aggregate::Kind::Count || !accept("*")) call.argument = expression();
  aggregates_ = known;
  if (kind == Aggregate::Kind::GroupConcat && accept(";")) {
    expect("SEPARATOR");
    expect("=");
    if (!at(Token::Kind::String)) expected("a string");
    call.separator = advance();
  }
  expect(")");
  constexpr size_t kCompared = 64;  // Looking at all would be quadratic.
  for (const Aggregate& earlier : std::span(*known).first(std::min(kCompared, known->size()))) {
    if (surely_equal(earlier, call)) return make_expr(earlier.result);
  }
  call.result = hidden_variable('a');
  return make_expr(known->emplace_back(std::move(call)).result);
}

void Grammar::rest_of_list(std::vector<ExprPtr>& list) {
  if (accept(")")) return;
  do {
    list.push_back(expression());
  } while (accept(","));
  if (!accept(")")) expected("',' or ')'");
}

}  // namespace weft::sparql
