#include <utility>

#include "sparql/syntax/term_text.h"
#include "sparql/syntax/writer.h"

namespace weft::sparql {
namespace {

const Call* as_call_of(const Expr& expr, Function function) {
  const auto* call = expr.as<Call>();
  return call != nullptr && call->function == function ? call : nullptr;
}

Precedence precedence_of(const Expr& expr) {
  const auto* call = expr.as<Call>();
  if (call == nullptr) return Precedence::Primary;
  const bool not_in = call->function == Function::Not && as_call_of(*call->arguments[0], Function::In) != nullptr;
  return not_in ? Precedence::Relational : spelling_of(call->function).precedence;
}

Precedence tighter_than(Precedence precedence) { return static_cast<Precedence>(static_cast<int>(precedence) + 1); }

}  // namespace

void Writer::expression(const Expr& expr, Precedence at_least) {
  if (precedence_of(expr) < at_least) return bracketed(expr);
  std::visit(Overloaded{
                 [&](const Variable& name) {
                   const auto found = inlined_.find(name);
                   found != inlined_.end() ? aggregate(*found->second) : variable(name);
                 },
                 [&](const rdf::OwnedTerm& term) { append_constant(out_, term.get()); },
                 [&](const Call& built_in) { call(built_in); },
                 [&](const NamedCall& named) {
                   append_iri(out_, rdf::Term::iri(named.iri));
                   out_ += named.distinct ? "(DISTINCT " : "(";
                   list(named.arguments);
                   out_ += ')';
                 },
                 [&](const Exists& exists) {
                   out_ += "EXISTS ";
                   group(exists.pattern);
                 },
             },
             expr.op);
}

void Writer::call(const Call& call) {
  const Spelling& spelling = spelling_of(call.function);
  const std::span<const ExprPtr> operands = call.arguments;
  if (spelling.precedence == Precedence::Primary) {
    out_.append(spelling.text).append("(");
    list(operands);
    out_ += ')';
  } else if (spelling.precedence == Precedence::Unary) {
    unary(call);
  } else if (call.function == Function::In) {
    membership(call, " IN (");
  } else {
    const bool associates_left = spelling.precedence > Precedence::Relational;
    expression(*operands.front(), associates_left ? spelling.precedence : tighter_than(spelling.precedence));
    for (const ExprPtr& operand : operands.subspan(1)) {
      out_.append(" ").append(spelling.text).append(" ");
      expression(*operand, tighter_than(spelling.precedence));
    }
  }
}

void Writer::unary(const Call& call) {
  const Expr& operand = *call.arguments.front();
  const bool negation = call.function == Function::Not;
  if (const Call* in = as_call_of(operand, Function::In); in != nullptr && negation)
    return membership(*in, " NOT IN (");
  out_ += negation && operand.as<Exists>() != nullptr ? "NOT " : spelling_of(call.function).text;
  // A sign would become part of a number.
  operand.as<rdf::OwnedTerm>() != nullptr ? bracketed(operand) : expression(operand, Precedence::Primary);
}

void Writer::membership(const Call& call, std::string_view keyword) {
  expression(*call.arguments.front(), Precedence::Additive);
  out_ += keyword;
  list(std::span(call.arguments).subspan(1));
  out_ += ')';
}

void Writer::list(std::span<const ExprPtr> items) {
  for (const ExprPtr& item : items) {
    if (&item != &items.front()) out_ += ", ";
    expression(*item);
  }
}

void Writer::bracketed(const Expr& expr) {
  out_ += '(';
  expression(expr);
  out_ += ')';
}

void Writer::aggregate(const Aggregate& aggregate) {
  // The argument sees the variables beneath the group, where a result's name may mean something else.
  auto results = std::exchange(inlined_, {});
  out_.append(spelling_of(aggregate.kind)).append(aggregate.distinct ? "(DISTINCT " : "(");
  if (aggregate.argument) {
    expression(*aggregate.argument);
  } else {
    out_ += '*';
  }
  if (aggregate.kind == Aggregate::Kind::GroupConcat) {
    out_ += "; SEPARATOR=";
    append_constant(out_, rdf::Term::string(aggregate.separator));
  }
  out_ += ')';
  inlined_ = std::move(results);
}

void Writer::assignment(const Expr& value, const Variable& target) {
  out_ += '(';
  expression(value);
  out_ += " AS ";
  variable(target);
  out_ += ')';
}

}  // namespace weft::sparql
