#include "federation/sql/translation/arithmetic.h"

#include <utility>

#include "federation/sql/spelling.h"
#include "federation/sql/translation/operand.h"
#include "rdf/xsd/number.h"

namespace weft::federation::sql {
namespace {

using Kind = Operand::Kind;
using sparql::Function;

/// With no more places than this in the dividend, and a divisor below a million millions, a quotient has a digit other
/// than 0 among its first 18 places, and one that ends does so within 70.
constexpr int kMaxDividendScale = 6;
constexpr int64_t kMaxDivisor = 1'000'000'000'000;
constexpr int kQuotientScale = 70;
/// No statement adds up 10^15 rows.
constexpr int kSummedRowDigits = 15;
/// MariaDB calculates in words of nine digits, and may need one more than the result has.
constexpr int kSpareDigits = 9;

bool is_decimal(const Variant& variant) {
  const TermTemplate& form = *variant.form;
  return (form.is_constant() ? form.constant->datatype() : form.datatype) == natural_datatype(ValueType::Decimal);
}

Column type_of(const Variant& variant) {
  if (!variant.is_constant()) return variant.parts[0].type;
  const rdf::xsd::Decimal value = rdf::xsd::Number::of(variant.form->constant.get())->exact();
  Column type = computed_type(value.to_int64() ? ValueType::Integer : ValueType::Decimal);
  const std::string digits = value.to_string();
  type.whole_digits = static_cast<int>(std::min(digits.find('.'), digits.size()));
  type.scale = std::max(0, static_cast<int>(digits.size()) - type.whole_digits - 1);
  return type;
}

/// The type that holds the values of both.
Column wider(const Column& a, const Column& b) {
  Column type = computed_type(a.type == ValueType::Integer ? b.type : a.type);
  type.scale = std::max(a.scale, b.scale);
  type.whole_digits = std::max(a.whole_digits, b.whole_digits);
  type.extremes = std::max(a.extremes, b.extremes);
  return type;
}

void require_room(const Column& type, int more_digits, const Dialect& dialect) {
  require(type.scale <= dialect.max_scale);
  require(dialect.max_digits == 0 || type.whole_digits + type.scale + more_digits <= dialect.max_digits);
}

/// As a decimal, whose arithmetic does not wrap.
Part as_decimal(Part number, const Dialect& dialect) {
  if (number.type.type == ValueType::Decimal) return number;
  number.sql = in_dialect(dialect.as_decimal, {number.sql, std::to_string(number.type.whole_digits)});
  number.type = wider(number.type, number.type);
  number.type.type = ValueType::Decimal;
  number.type.parameter_type = "numeric";
  return number;
}

/// For a database that would round it.
SqlTerm quotient_for_weft(const Part& dividend, const Sql& divisor) {
  const Part below{when(Truth::not_null(dividend.sql).holds, divisor),
                   {.type = ValueType::Integer, .whole_digits = kSummedRowDigits}};
  return SqlTerm::opaque(TermTemplate::Reading::Quotient, {dividend, below});
}

/// As `rdf::xsd::divide` does it: whole if it ends, and else cut after 18 places.
Part quotient(const Part& dividend, const Sql& divisor, const Dialect& dialect) {
  require(dividend.type.scale <= kMaxDividendScale);
  Part result = as_decimal(dividend, dialect);
  result.sql = compose(
      "CASE WHEN mod({0} * 1e70, {1}) = 0 THEN trim_scale(div({0} * 1e70, {1}) * 1e-70) "
      "ELSE div({0} * 1e18, {1}) * 1e-18 END",
      {result.sql, divisor});
  result.type.scale = kQuotientScale;
  return result;
}

SqlTerm divide(const SqlTerm& dividend, const SqlTerm& divisor, const Dialect& dialect) {
  require(divisor.certain && divisor.variants.size() == 1 && divisor.variants[0].is_constant());
  const auto constant = rdf::xsd::Number::of(divisor.variants[0].form->constant.get());
  const std::optional<int64_t> whole = constant && constant->is_exact() ? constant->exact().to_int64() : std::nullopt;
  require(whole && *whole > -kMaxDivisor && *whole < kMaxDivisor);
  if (*whole == 0) return {};
  const ExactNumber number = exact_number(dividend, dialect);
  if (!dialect.divides_exactly) {
    require(*whole > 0);
    return quotient_for_weft(number.value, std::to_string(*whole));
  }
  return term_of({quotient(number.value, std::to_string(*whole), dialect), Truth::always(true), number.nullable});
}

std::string_view pattern_of(Function function) {
  switch (function) {
    case Function::Add: return "({} + {})";
    case Function::Subtract: return "({} - {})";
    case Function::Multiply: return "({} * {})";
    case Function::UnaryMinus: return "(- {})";
    case Function::Abs: return "abs({})";
    case Function::Ceil: return "ceil({})";
    case Function::Floor: return "floor({})";
    default: return "floor({} + 0.5)";
  }
}

/// `first` where `condition` holds, and `second` where it fails.
Truth either(const Truth& condition, const Truth& first, const Truth& second) {
  if (first.holds == second.holds) return first;
  return Truth::of(any_of({all_of({condition.holds, first.holds}), all_of({condition.fails, second.holds})}));
}

}  // namespace

ExactNumber exact_number(const SqlTerm& term, const Dialect& dialect) {
  if (term.number) return *term.number;
  ExactNumber number{{.type = computed_type(ValueType::Integer)}, {}, !term.certain};
  number.value.type.whole_digits = 0;
  std::vector<Sql> values;
  std::vector<Truth> decimals;
  for (const Variant& variant : term.variants) {
    const Operand operand = operand_of(variant, dialect);
    require(operand.kind != Kind::Opaque && operand.kind != Kind::Double);
    if (operand.kind != Kind::Number) {
      number.nullable = true;
      continue;
    }
    require(type_of(variant).strict);
    values.push_back(operand.value);
    number.value.type = wider(number.value.type, type_of(variant));
    if (is_decimal(variant)) decimals.push_back(variant.present);
  }
  require(!values.empty() && dialect.has_decimals);
  require_room(number.value.type, 0, dialect);
  number.value.sql = coalesce(values);
  number.is_decimal = decimals.size() == values.size() ? Truth::always(true) : disjunction(decimals);
  return number;
}

SqlTerm term_of(const ExactNumber& number) {
  Part value = number.value;
  const Extremes extremes = std::exchange(value.type.extremes, Extremes::None);
  if (extremes != Extremes::None) value.sql = compose("NULLIF({}, 'NaN')", {value.sql});
  if (extremes == Extremes::Infinities) value.sql = compose("NULLIF(NULLIF({}, 'infinity'), '-infinity')", {value.sql});
  const bool nullable = number.nullable || extremes != Extremes::None;
  const auto as = [&](ValueType type) { return SqlTerm::computed(value, nullable, natural_datatype(type)); };
  SqlTerm term = guarded(as(ValueType::Decimal), number.is_decimal);
  std::ranges::move(guarded(as(ValueType::Integer), !number.is_decimal).variants, std::back_inserter(term.variants));
  term.certain = !nullable;
  term.number = number;
  return term;
}

SqlTerm calculate(Function function, const std::vector<SqlTerm>& arguments, const Dialect& dialect) {
  if (function == Function::Divide) return divide(arguments[0], arguments[1], dialect);
  const ExactNumber a = exact_number(arguments.front(), dialect);
  const ExactNumber b = exact_number(arguments.back(), dialect);
  const Part first = b.value.type.type == ValueType::Decimal ? a.value : as_decimal(a.value, dialect);
  Part result{compose(pattern_of(function), {first.sql, b.value.sql}), wider(first.type, b.value.type)};
  if (function == Function::Multiply) {
    result.type.scale = std::min(kAnyScale, a.value.type.scale + b.value.type.scale);
    result.type.whole_digits = a.value.type.whole_digits + b.value.type.whole_digits;
  } else {
    ++result.type.whole_digits;
  }
  require_room(result.type, kSpareDigits, dialect);
  if (dialect.rounds_to_integers &&
      (function == Function::Ceil || function == Function::Floor || function == Function::Round)) {
    result.type.type = ValueType::Integer;
  }
  return term_of({result, disjunction({a.is_decimal, b.is_decimal}), a.nullable || b.nullable});
}

// A quotient is cut after 18 places, which cannot change its order with a number that has few.
std::optional<std::pair<SqlTerm, SqlTerm>> without_quotient(const SqlTerm& quotient, const SqlTerm& other,
                                                            const Dialect& dialect) {
  if (quotient.variants.size() != 1 || quotient.variants[0].form->reading != TermTemplate::Reading::Quotient)
    return std::nullopt;
  const std::vector<Part>& parts = quotient.variants[0].parts;
  for (const Variant& variant : other.variants) require(operand_of(variant, dialect).kind == Kind::Number);
  require(std::max(parts[0].type.scale, exact_number(other, dialect).value.type.scale) <= kMaxDividendScale);
  const SqlTerm divisor = SqlTerm::computed({compose("greatest({}, 1)", {parts[1].sql}), parts[1].type}, true);
  return std::pair(SqlTerm::computed(parts[0], true), calculate(Function::Multiply, {other, divisor}, dialect));
}

std::optional<ExactNumber> choose_number(const Truth& condition, const SqlTerm& a, const SqlTerm& b,
                                         const Dialect& dialect) {
  const auto is_number = [&](const SqlTerm& term) {
    return term.number || (term.variants.size() == 1 && operand_of(term.variants[0], dialect).kind == Kind::Number &&
                           type_of(term.variants[0]).extremes == Extremes::None);
  };
  if (!dialect.has_decimals || !is_number(a) || !is_number(b)) return std::nullopt;
  const ExactNumber x = exact_number(a, dialect);
  const ExactNumber y = exact_number(b, dialect);
  require_room(wider(x.value.type, y.value.type), 0, dialect);
  const Sql value =
      compose("CASE WHEN {} THEN {} WHEN {} THEN {} END", {condition.holds, x.value.sql, condition.fails, y.value.sql});
  const Sql total = compose("CASE WHEN {} THEN {} ELSE {} END", {condition.holds, x.value.sql, y.value.sql});
  return ExactNumber{{condition.never_errs ? total : value, wider(x.value.type, y.value.type)},
                     either(condition, x.is_decimal, y.is_decimal),
                     x.nullable || y.nullable || !condition.never_errs};
}

SqlTerm add_up(const sparql::Aggregate& aggregate, const SqlTerm& argument, bool may_be_empty, const Dialect& dialect) {
  const ExactNumber number = exact_number(argument, dialect);
  require_room(number.value.type, kSummedRowDigits, dialect);
  const bool has_one_type = number.is_decimal.holds.is_true() || number.is_decimal.holds.is_false();
  // 1 and 1.0 are different terms, and so are a constant's spellings.
  require(!aggregate.distinct || (has_one_type && argument.variants.size() == 1));
  const Sql values = compose(aggregate.distinct ? "DISTINCT {}" : "{}",
                             {(dialect.widens_sums ? number.value : as_decimal(number.value, dialect)).sql});
  const Truth has_rows = may_be_empty ? Truth{"count(*) > 0", "count(*) = 0"} : Truth::always(true);

  ExactNumber result{{compose("sum({})", {values}), wider(computed_type(ValueType::Decimal), number.value.type)},
                     conjunction({number.is_decimal, has_rows}),
                     number.nullable};
  result.value.type.whole_digits = number.value.type.whole_digits + kSummedRowDigits;
  const bool averages = aggregate.kind == sparql::Aggregate::Kind::Avg;
  const Sql count = aggregate.distinct ? compose("count({})", {values}) : "count(*)";
  if (averages && dialect.divides_exactly) {
    result.value = quotient(result.value, count, dialect);
    result.is_decimal = has_rows;
  } else if (!has_one_type) {
    result.is_decimal = Truth::of(compose("count({}) > 0", {when(number.is_decimal.holds, "1")}));
  }
  Sql& value = result.value.sql;
  if (may_be_empty) value = compose("COALESCE({}, 0)", {value});
  if (number.nullable) value = when(compose("count({}) = count(*)", {number.value.sql}), value);
  return averages && !dialect.divides_exactly ? quotient_for_weft(result.value, count) : term_of(result);
}

}  // namespace weft::federation::sql
