#include "federation/endpoint/exact_doubles.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cmath>

#include "rdf/vocabulary.h"
#include "sparql/traversal.h"

namespace weft::federation {

using namespace sparql;

namespace {

bool is_floating(rdf::Term term) { return term.type() == rdf::TermType::Double || term.type() == rdf::TermType::Float; }

template <class Number>
Number number(rdf::Term term) {
  Number value = 0;
  std::from_chars(term.text().data(), term.text().data() + term.text().size(), value);
  return value;
}

/// The engine's own spelling stays wherever it lost nothing.
template <class Number>
rdf::Term exact_term(rdf::Term cut, double value, rdf::Arena& arena) {
  const auto exact = static_cast<Number>(value);
  if (!std::isfinite(exact) || exact == number<Number>(cut)) return cut;
  return arena.literal(fmt::format("{}", exact), cut.type());
}

template <class Number>
rdf::Term in_engine_spelling(rdf::Term term, rdf::Arena& arena) {
  const auto value = number<double>(term);
  if (!std::isfinite(value)) return term;
  std::string cut = fmt::format("{:g}", value);
  if (cut.find_first_of(".e") == std::string::npos) cut += ".0";
  return exact_term<Number>(arena.literal(cut, term.type()), value, arena);
}

/// Calls `visit` with the predicate and the object of each triple pattern that has a variable as its object.
void for_each_object(const Select& select, const std::function<void(std::string_view, const Variable&)>& visit) {
  any_pattern(select.pattern, [&](const Pattern& pattern) {
    if (const auto* bgp = pattern.as<Bgp>()) {
      for (const TriplePattern& triple : bgp->triples) {
        if (triple.predicate.term() == nullptr || triple.object.variable() == nullptr) continue;
        visit(triple.predicate.term()->get().text(), *triple.object.variable());
      }
    }
    return false;
  });
}

Variable digits_column(size_t index) { return fmt::format("#digits{}", index); }
Variable rest_column(size_t index) { return fmt::format("#rest{}", index); }

}  // namespace

VariableSet ExactDoubles::expected(const Select& select) {
  const std::scoped_lock lock(mutex_);
  VariableSet variables;
  if (predicates_.empty()) return variables;
  for_each_object(select, [&](std::string_view predicate, const Variable& object) {
    if (predicates_.contains(predicate)) variables.insert(object);
  });
  return variables & VariableSet(select.variables);
}

void ExactDoubles::remember(const Select& select, const VariableSet& variables) {
  const std::scoped_lock lock(mutex_);
  for_each_object(select, [&](std::string_view predicate, const Variable& object) {
    if (variables.contains(object)) predicates_.emplace(predicate);
  });
}

VariableSet ExactDoubles::found_in(const rdf::Batch& batch) {
  VariableSet variables;
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    if (std::ranges::any_of(batch.columns[i], is_floating)) variables.insert(batch.variables[i]);
  }
  return variables;
}

Select ExactDoubles::with_repair_columns(Select select, const VariableSet& variables) {
  for (size_t i = 0; i < variables.size(); ++i) {
    const ExprPtr value = make_expr(variables.list()[i]);
    const ExprPtr digits = make_call(Function::Str, {value});
    const ExprPtr read_back = make_expr(NamedCall{std::string(rdf::kXsd) + "double", {digits}});
    const ExprPtr rest = make_call(
        Function::If, {make_call(Function::IsNumeric, {value}), make_call(Function::Subtract, {value, read_back}),
                       make_expr(rdf::OwnedTerm(rdf::Term::integer(0)))});
    select.pattern = make_pattern(Extend{select.pattern, digits_column(i), digits});
    select.pattern = make_pattern(Extend{select.pattern, rest_column(i), rest});
    select.variables.insert(select.variables.end(), {digits_column(i), rest_column(i)});
  }
  return select;
}

void ExactDoubles::repair(rdf::Batch& batch, const VariableSet& variables) {
  if (variables.empty()) return;
  rdf::Arena& arena = batch.new_arena();
  for (size_t i = 0; i < variables.size(); ++i) {
    rdf::Column column = *batch.find(variables.list()[i]);
    const rdf::Column& digits = *batch.find(digits_column(i));
    const rdf::Column& rest = *batch.find(rest_column(i));
    for (size_t row = 0; row < batch.rows; ++row) {
      if (!is_floating(column[row]) || !digits[row].is_bound()) continue;
      // The largest double, in 16 digits, is too large to read back.
      const double value = digits[row].text().ends_with("1.797693134862316e+308")
                               ? std::copysign(DBL_MAX, number<double>(column[row]))
                               : number<double>(digits[row]) + number<double>(rest[row]);
      column[row] = column[row].type() == rdf::TermType::Float ? exact_term<float>(column[row], value, arena)
                                                               : exact_term<double>(column[row], value, arena);
    }
    batch.set(variables.list()[i], std::move(column));
  }
  batch.variables.resize(batch.variables.size() - 2 * variables.size());
  batch.columns.resize(batch.variables.size());
}

rdf::Term ExactDoubles::respelled(rdf::Term term, rdf::Arena& arena) {
  if (term.type() == rdf::TermType::Float) return in_engine_spelling<float>(term, arena);
  return term.type() == rdf::TermType::Double ? in_engine_spelling<double>(term, arena) : term;
}

}  // namespace weft::federation
