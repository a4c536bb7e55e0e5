#include "federation/sql/translation/expression_translator.h"

#include "federation/sql/translation/arithmetic.h"
#include "federation/sql/translation/operand.h"
#include "federation/sql/translation/row_function.h"
#include "federation/sql/translation/string_functions.h"
#include "federation/sql/translation/term_identity.h"
#include "rdf/xsd/number.h"
#include "sparql/evaluator.h"
#include "sparql/traversal.h"

namespace weft::federation::sql {
namespace {

using Kind = Operand::Kind;
using sparql::Function;

constexpr size_t kMaxArguments = 100;

/// Whether it has one value, whatever the row, the time and the query's base.
bool is_constant(const sparql::ExprPtr& expr) {
  const auto* call = expr->as<sparql::Call>();
  const bool reads_environment =
      call != nullptr && (call->function == Function::Now || call->function == Function::Iri);
  return expr->variables.empty() && expr->deterministic && !expr->has_exists && !reads_environment &&
         std::ranges::all_of(sparql::arguments(*expr), is_constant);
}

SqlTerm evaluated(const sparql::ExprPtr& expr) {
  if (const auto* constant = expr->as<rdf::OwnedTerm>()) return SqlTerm::constant(constant->get());
  rdf::Batch row{.rows = 1};
  return SqlTerm::constant(sparql::Evaluator(expr, {}).values(row).at(0));
}

/// For a function whose result the mapping tells, from a variant's template alone.
SqlTerm by_variant(const SqlTerm& term, const std::function<SqlTerm(const TermTemplate&)>& result_for) {
  SqlTerm result{.certain = term.certain};
  for (const Variant& variant : term.variants) {
    require(!variant.form->is_opaque());
    const SqlTerm one = result_for(*variant.form);
    result.certain &= one.certain;
    std::ranges::move(guarded(one, variant.present).variants, std::back_inserter(result.variants));
  }
  return result;
}

SqlTerm language_of(const TermTemplate& form) {
  if (form.kind != TermKind::Literal) return {};
  return SqlTerm::constant(rdf::Term::string(form.is_constant() ? form.constant->language() : form.language));
}

SqlTerm datatype_of(const TermTemplate& form) {
  if (form.kind != TermKind::Literal) return {};
  const std::string_view datatype = form.is_constant() ? form.constant->datatype() : form.datatype;
  require(!datatype.empty());
  return SqlTerm::constant(rdf::Term::iri(datatype));
}

Truth has_kind(const SqlTerm& term, TermKind kind) {
  std::array<std::vector<Sql>, 2> present;
  for (const Variant& variant : term.variants) {
    require(!variant.form->is_opaque());
    present[variant.form->kind == kind ? 0 : 1].push_back(variant.present.holds);
  }
  return {any_of(present[0]), any_of(present[1]), term.certain};
}

/// A function of constants is evaluated here, once for each value that its first argument may have.
std::optional<SqlTerm> over_constants(const sparql::Call& call, const std::vector<SqlTerm>& arguments) {
  if (arguments.empty() || !std::ranges::all_of(arguments[0].variants, &Variant::is_constant) ||
      call.function == Function::Iri || !std::all_of(call.arguments.begin() + 1, call.arguments.end(), is_constant)) {
    return std::nullopt;
  }
  return by_variant(arguments[0], [&](const TermTemplate& form) {
    sparql::Call given = call;
    given.arguments[0] = sparql::make_expr(form.constant);
    return evaluated(sparql::make_expr(std::move(given)));
  });
}

/// A comparison of a variable with a constant.
struct Limit {
  rdf::Variable variable;
  bool from_above = false;
};

std::optional<Limit> as_limit(const sparql::ExprPtr& expr) {
  const auto* call = expr->as<sparql::Call>();
  if (call == nullptr || call->function < Function::Less || call->function > Function::GreaterOrEqual)
    return std::nullopt;
  for (const size_t side : {0, 1}) {
    const auto* variable = call->arguments[side]->as<rdf::Variable>();
    if (variable != nullptr && is_constant(call->arguments[1 - side])) {
      return Limit{*variable, (call->function <= Function::LessOrEqual) == (side == 0)};
    }
  }
  return std::nullopt;
}

/// A product with a positive constant whose reciprocal is exact, such as 0.2 or 4.
struct Scaling {
  sparql::ExprPtr value, reciprocal;
};

std::optional<Scaling> as_scaling(const sparql::ExprPtr& expr) {
  using rdf::xsd::Number;
  const auto* call = expr->as<sparql::Call>();
  for (size_t side = 0; side < 2 && call != nullptr && call->function == Function::Multiply; ++side) {
    const auto* constant = call->arguments[side]->as<rdf::OwnedTerm>();
    const std::optional<Number> factor = constant != nullptr ? Number::of(constant->get()) : std::nullopt;
    if (!factor || !factor->is_exact() || factor->exact().sign() <= 0) continue;
    const Number reciprocal = *divide(Number(1), *factor);
    if (std::is_neq(reciprocal * *factor <=> Number(1))) continue;
    rdf::Arena arena;
    return Scaling{call->arguments[1 - side], sparql::make_expr(rdf::OwnedTerm(reciprocal.to_term(arena)))};
  }
  return std::nullopt;
}

SqlTerm date_field(Function function, const SqlTerm& term, const Dialect& dialect) {
  require(term.variants.size() == 1);
  const Operand date = operand_of(term.variants[0], dialect);
  // Sessions run in UTC, which is the zone that a ZonedDateTime is spelled in.
  require(date.kind == Kind::Date || date.kind == Kind::DateTime || date.kind == Kind::ZonedDateTime);
  require(function <= Function::Day || date.kind != Kind::Date);
  constexpr std::array kNames = {"year", "month", "day", "hour", "minute"};
  const char* name = kNames.at(static_cast<size_t>(function) - static_cast<size_t>(Function::Year));
  const Sql field = function == Function::Year ? in_dialect(dialect.year, {date.value})
                                               : in_dialect(dialect.date_field, {name, date.value});
  return SqlTerm::computed({when(date.is_valid(), field), computed_type(ValueType::Integer)}, true);
}

}  // namespace

Truth ExpressionTranslator::truth(const sparql::ExprPtr& expr) const {
  return in_sql_or_weft(
      dialect_, [&] { return truth_in_sql(expr); }, [&] { return truth_in_weft(expr, bindings_, dialect_); });
}

SqlTerm ExpressionTranslator::term(const sparql::ExprPtr& expr) const {
  return in_sql_or_weft(
      dialect_, [&] { return term_in_sql(expr); }, [&] { return value_in_weft(expr, bindings_, dialect_); });
}

Truth ExpressionTranslator::truth_in_sql(const sparql::ExprPtr& expr) const {
  require(expr->deterministic);
  std::optional<Truth> truth = is_constant(expr) ? std::nullopt : test(*expr);
  if (!truth) truth = effective_boolean_value(term(expr), dialect_);
  require(truth->holds.is_small() && truth->fails.is_small());
  return *truth;
}

std::vector<Sql> ExpressionTranslator::conditions(const sparql::ExprPtr& expr) const {
  const std::vector<sparql::ExprPtr> parts = sparql::conjuncts(expr);
  require(parts.size() <= kMaxArguments);
  std::vector<std::optional<Limit>> limits(parts.size());
  std::ranges::transform(parts, limits.begin(), as_limit);
  std::vector<Sql> all;
  for (const std::optional<Limit>& limit : limits) {
    const sparql::ExprPtr& part = parts[all.size()];
    const auto is_opposite = [&](const std::optional<Limit>& other) {
      return limit && other && other->variable == limit->variable && other->from_above != limit->from_above;
    };
    if (!limit || !bindings_.contains(limit->variable) || std::ranges::none_of(limits, is_opposite)) {
      all.push_back(truth(part).holds);
      continue;
    }
    // What lies between two constants is neither infinite nor NaN, so that needs no test of its own.
    Bindings finite{*bindings_.find(limit->variable)};
    for (Variant& variant : finite.begin()->second.variants) {
      for (Part& value : variant.parts) value.type.extremes = Extremes::None;
    }
    all.push_back(ExpressionTranslator(finite, dialect_, exists_).truth(part).holds);
  }
  return all;
}

SqlTerm ExpressionTranslator::term_in_sql(const sparql::ExprPtr& expr) const {
  require(expr->deterministic);
  if (const auto* variable = expr->as<rdf::Variable>()) {
    const auto bound = bindings_.find(*variable);
    return bound != bindings_.end() ? bound->second : SqlTerm();
  }
  if (is_constant(expr)) return evaluated(expr);
  SqlTerm result;
  if (const std::optional<Truth> truth = test(*expr)) {
    const auto as = [](bool outcome, const Sql& where) {
      return guarded(SqlTerm::constant(rdf::Term::boolean(outcome)), Truth::of(where));
    };
    result = as(true, truth->holds);
    std::ranges::move(as(false, truth->fails).variants, std::back_inserter(result.variants));
    result.certain = truth->never_errs;
  } else {
    require(expr->as<sparql::Call>() != nullptr);
    result = value(*expr->as<sparql::Call>());
  }
  require(result.is_small());
  return result;
}

std::vector<SqlTerm> ExpressionTranslator::terms(const sparql::Call& call) const {
  require(call.arguments.size() <= kMaxArguments);
  std::vector<SqlTerm> all(call.arguments.size());
  std::ranges::transform(call.arguments, all.begin(), [&](const sparql::ExprPtr& argument) { return term(argument); });
  return all;
}

std::optional<Truth> ExpressionTranslator::test(const sparql::Expr& expr) const {
  if (const auto* exists = expr.as<sparql::Exists>()) return exists_(exists->pattern);
  const auto* call = expr.as<sparql::Call>();
  return call != nullptr ? test(*call) : std::nullopt;
}

std::optional<Truth> ExpressionTranslator::test(const sparql::Call& call) const {
  const auto argument = [&](size_t index) { return term(call.arguments[index]); };
  const auto truths = [&] {
    require(call.arguments.size() <= kMaxArguments);
    std::vector<Truth> all(call.arguments.size());
    std::ranges::transform(call.arguments, all.begin(), [&](const sparql::ExprPtr& part) { return truth(part); });
    return all;
  };
  switch (call.function) {
    case Function::Or: return disjunction(truths());
    case Function::And: return conjunction(truths());
    case Function::Not: return !truth(call.arguments[0]);
    case Function::Equal:
    case Function::Less:
    case Function::LessOrEqual: return compare_sides(call.function, call.arguments[0], call.arguments[1]);
    case Function::NotEqual: return !compare_sides(Function::Equal, call.arguments[0], call.arguments[1]);
    case Function::Greater: return compare_sides(Function::Less, call.arguments[1], call.arguments[0]);
    case Function::GreaterOrEqual: return compare_sides(Function::LessOrEqual, call.arguments[1], call.arguments[0]);
    case Function::In: return is_in(call);
    case Function::Bound: return argument(0).bound();
    case Function::SameTerm: return same_term(argument(0), argument(1), dialect_);
    case Function::IsIri: return has_kind(argument(0), TermKind::Iri);
    case Function::IsBlank: return has_kind(argument(0), TermKind::Blank);
    case Function::IsLiteral: return has_kind(argument(0), TermKind::Literal);
    case Function::Contains:
    case Function::StrStarts:
    case Function::StrEnds:
    case Function::Regex: return search_text(call.function, terms(call), dialect_);
    default: return std::nullopt;
  }
}

Truth ExpressionTranslator::compare_sides(Function function, sparql::ExprPtr a, sparql::ExprPtr b) const {
  // A quotient that is left to weft can be compared but not multiplied, so its factor goes to the other side.
  for (const auto& [scaled, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    const std::optional<Scaling> scaling =
        dialect_.has_decimals && !dialect_.divides_exactly ? as_scaling(*scaled) : std::nullopt;
    const std::vector<Variant> variants = scaling ? term(scaling->value).variants : std::vector<Variant>();
    if (variants.size() != 1 || variants[0].form->reading != TermTemplate::Reading::Quotient) continue;
    *scaled = scaling->value;
    *other = sparql::make_call(Function::Multiply, {*other, scaling->reciprocal});
  }
  return compare(function, term(a), term(b), dialect_);
}

Truth ExpressionTranslator::is_in(const sparql::Call& call) const {
  const SqlTerm tested = term(call.arguments[0]);
  // Among IRIs and strings, equal terms are the same term.
  rdf::Batch listed{.rows = call.arguments.size() - 1, .columns = {{}}};
  for (const sparql::ExprPtr& candidate : std::span(call.arguments).subspan(1)) {
    const auto* constant = candidate->as<rdf::OwnedTerm>();
    if (constant == nullptr || (!(*constant)->is_iri() && (*constant)->type() != rdf::TermType::String)) break;
    listed.columns[0].push_back(constant->get());
  }
  if (listed.rows > 0 && listed.columns[0].size() == listed.rows && tested.variants.size() == 1) {
    const Kind kind = operand_of(tested.variants[0], dialect_).kind;
    if (kind == Kind::Node || kind == Kind::String) return is_among(tested.variants, listed, dialect_);
  }
  require(listed.rows <= kMaxArguments);
  std::vector<Truth> each;
  for (const sparql::ExprPtr& candidate : std::span(call.arguments).subspan(1)) {
    each.push_back(compare(Function::Equal, tested, term(candidate), dialect_));
  }
  return disjunction(each);
}

SqlTerm ExpressionTranslator::choose(const sparql::Call& call) const {
  const Truth condition = truth(call.arguments[0]);
  const SqlTerm first = term(call.arguments[1]);
  const SqlTerm second = term(call.arguments[2]);
  SqlTerm result = guarded(first, Truth::of(condition.holds));
  std::ranges::move(guarded(second, Truth::of(condition.fails)).variants, std::back_inserter(result.variants));
  result.certain = condition.never_errs && first.certain && second.certain;
  result.number = choose_number(condition, first, second, dialect_);
  return result;
}

SqlTerm ExpressionTranslator::value(const sparql::Call& call) const {
  if (call.function == Function::If) return choose(call);
  const std::vector<SqlTerm> arguments = terms(call);
  if (call.function == Function::Coalesce) {
    SqlTerm first;
    for (const SqlTerm& argument : arguments) require((first = coalesce(first, argument)).is_small());
    return first;
  }
  if (std::optional<SqlTerm> result = over_constants(call, arguments)) return std::move(*result);
  switch (call.function) {
    case Function::Add:
    case Function::Subtract:
    case Function::Multiply:
    case Function::Divide:
    case Function::UnaryMinus:
    case Function::Abs:
    case Function::Ceil:
    case Function::Floor:
    case Function::Round: return calculate(call.function, arguments, dialect_);
    case Function::Str:
    case Function::StrLen:
    case Function::SubStr:
    case Function::StrBefore:
    case Function::StrAfter:
    case Function::Concat: return text_function(call.function, arguments, dialect_);
    case Function::Lang: return by_variant(arguments[0], language_of);
    case Function::Datatype: return by_variant(arguments[0], datatype_of);
    case Function::Year:
    case Function::Month:
    case Function::Day:
    case Function::Hours:
    case Function::Minutes: return date_field(call.function, arguments[0], dialect_);
    default: throw Untranslatable();
  }
}

}  // namespace weft::federation::sql
