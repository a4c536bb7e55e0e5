#include "planner/equality_join.h"

#include "rdf/vocabulary.h"

namespace weft::planner {

using namespace sparql;

namespace {

ExprPtr constant(rdf::Term term) { return make_expr(rdf::OwnedTerm(term)); }

/// The same term for any two values that are equal. Numbers are brought to the coarsest type to which a comparison may
/// promote them; other typed literals, of which one value has many spellings, all fall together.
ExprPtr equality_class(const ExprPtr& value) {
  const auto cast = [](const char* type, const ExprPtr& input) {
    return make_expr(NamedCall{std::string(rdf::kXsd) + type, {input}});
  };
  // Adding 0 turns -0 into 0.
  const ExprPtr number =
      make_call(Function::Add, {cast("float", cast("double", value)), constant(rdf::Term::integer(0))});
  const ExprPtr is_text =
      make_call(Function::In, {make_call(Function::Datatype, {value}),
                               make_expr(rdf::OwnedTerm::iri(std::string(rdf::kXsd) + "string")),
                               make_expr(rdf::OwnedTerm::iri(std::string(rdf::kRdf) + "langString"))});
  const ExprPtr literal = make_call(Function::If, {is_text, value, constant(rdf::Term::boolean(true))});
  return make_call(Function::If,
                   {make_call(Function::IsLiteral, {value}),
                    make_call(Function::If, {make_call(Function::IsNumeric, {value}), number, literal}), value});
}

}  // namespace

void hash_on_equalities(const ExprPtr& condition, PlanPtr& left, PlanPtr& right, FreshVariables& fresh) {
  const auto is_of = [](const ExprPtr& value, const PlanPtr& side, const PlanPtr& other) {
    return value->variables.intersects(side->possible) && !value->variables.intersects(other->possible);
  };
  for (const ExprPtr& test : conjuncts(condition)) {
    const auto* call = test->as<Call>();
    if (call == nullptr || (call->function != Function::Equal && call->function != Function::SameTerm)) continue;
    const size_t on_left = is_of(call->arguments[0], left, right) ? 0 : 1;
    if (!test->deterministic || !is_of(call->arguments[on_left], left, right) ||
        !is_of(call->arguments[1 - on_left], right, left))
      continue;
    const Variable key = fresh.next();
    const auto keyed = [&](const PlanPtr& side, const ExprPtr& value) {
      // An unbound key would meet every row; a value that is an error equals nothing.
      const ExprPtr or_false = make_call(
          Function::Coalesce,
          {call->function == Function::Equal ? equality_class(value) : value, constant(rdf::Term::boolean(false))});
      return make_plan(op::Extend{side, key, or_false});
    };
    left = keyed(left, call->arguments[on_left]);
    right = keyed(right, call->arguments[1 - on_left]);
  }
}

}  // namespace weft::planner
