#include "federation/endpoint/turtle_form.h"

#include <algorithm>

#include "federation/endpoint/exact_doubles.h"
#include "federation/endpoint/pushdown.h"
#include "rdf/results/reader.h"
#include "sparql/traversal.h"

namespace weft::federation {

using namespace sparql;
using rdf::Term;
using rdf::TermType;

namespace {

const Variable kEnd = "#end";

Variable type_column(size_t index) { return "#type" + std::to_string(index); }

VariableSet object_variables(const PatternPtr& pattern) {
  VariableSet objects;
  any_pattern(pattern, [&](const Pattern& node) {
    if (const auto* bgp = node.as<Bgp>()) objects |= node.possible - resource_variables(*bgp);
    return false;
  });
  return objects;
}

/// DATATYPE takes longer than writing the row, so it is left out for the integers, in which alone a third is 0.
ExprPtr datatype_unless_integer(const Variable& variable) {
  using enum Function;
  const auto number = [](int64_t value) { return make_expr(rdf::OwnedTerm(Term::integer(value))); };
  const ExprPtr value = make_expr(variable);
  const ExprPtr nothing = make_expr(Variable("#unbound"));
  const ExprPtr one = make_call(Add, {make_call(Multiply, {value, number(0)}), number(1)});
  const ExprPtr is_integer = make_call(Equal, {make_call(Divide, {one, number(3)}), number(0)});
  return make_call(
      If, {make_call(IsNumeric, {value}), make_call(If, {is_integer, nothing, make_call(Datatype, {value})}), nothing});
}

Term with_datatype(Term number, Term datatype, rdf::Arena& arena) {
  if (datatype.is_bound() && number.type() >= TermType::SmallInteger && number.type() <= TermType::Double)
    return ExactDoubles::respelled(arena.literal(rdf::LexicalForm(number).view(), datatype.text()), arena);
  return number;
}

}  // namespace

TurtleForm::TurtleForm(const Select& select)
    : sent_(select),
      variables_(select.variables),
      objects_(object_variables(select.pattern) & VariableSet(select.variables)),
      limit_(select.limit) {
  for (size_t i = 0; i < objects_.size(); ++i) {
    sent_.variables.push_back(type_column(i));
    sent_.pattern = make_pattern(Extend{sent_.pattern, type_column(i), datatype_unless_integer(objects_.list()[i])});
  }
  if (select.fills_limit) return;
  const Select last_row{tagged(make_pattern(Bgp{}), kEnd, 1), {kEnd}};
  sent_ = {make_pattern(Union{{sent_.as_pattern(), last_row.as_pattern()}}), sent_.variables};
  sent_.variables.push_back(kEnd);
}

void TurtleForm::restore(rdf::Batch& batch) {
  if (const rdf::Column* ends = batch.find(kEnd); ends != nullptr && batch.rows > 0) {
    if (has_ended_ || std::any_of(ends->begin(), ends->end() - 1, std::mem_fn(&Term::is_bound)))
      throw rdf::MalformedResults("rows follow the last");
    has_ended_ = ends->back().is_bound();
    if (has_ended_) batch = batch.slice(0, batch.rows - 1);
  }
  rows_ += batch.rows;
  rdf::Arena& arena = batch.new_arena();
  for (size_t i = 0; i < objects_.size(); ++i) {
    rdf::Column values = *batch.find(objects_.list()[i]);
    std::ranges::transform(values, *batch.find(type_column(i)), values.begin(),
                           [&](Term value, Term datatype) { return with_datatype(value, datatype, arena); });
    batch.set(objects_.list()[i], std::move(values));
  }
  batch.keep_columns(variables_);
}

// The others end a text at a NUL.
bool TurtleForm::alone_keeps(const rdf::Batch& batch) {
  const auto has_nul = [](Term term) { return term.is_literal() && term.text().find('\0') != std::string::npos; };
  return std::ranges::any_of(batch.columns,
                             [&](const rdf::Column& column) { return std::ranges::any_of(column, has_nul); });
}

}  // namespace weft::federation
