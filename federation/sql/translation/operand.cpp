#include "federation/sql/translation/operand.h"

#include <cmath>

#include "federation/sql/spelling.h"
#include "federation/sql/translation/arithmetic.h"
#include "federation/sql/translation/term_identity.h"
#include "rdf/xsd/value.h"

namespace weft::federation::sql {
namespace {

using Kind = Operand::Kind;
using sparql::Function;

constexpr size_t kMaxLiteralDigits = 38;

bool is_moment(Kind kind) { return kind == Kind::Date || kind == Kind::DateTime || kind == Kind::ZonedDateTime; }
bool is_numeric(Kind kind) { return kind == Kind::Number || kind == Kind::Double; }

/// Empty if the database cannot hold it exactly.
Sql number_value(const rdf::xsd::Decimal& number, const Dialect& dialect) {
  const std::string digits = number.to_string();
  if (number.to_int64() || (dialect.has_decimals && digits.size() <= kMaxLiteralDigits)) {
    // Trino takes a number without a point for a 64-bit integer.
    const std::string literal = digits + (number.to_int64() || digits.find('.') != std::string::npos ? "" : ".");
    return number.sign() < 0 ? "(" + literal + ")" : literal;
  }
  // Doubles are in the order of their shortest spellings.
  const double nearest = number.to_double();
  const bool fits =
      !dialect.has_decimals && std::abs(nearest) < 1e15 && rdf::xsd::Decimal::from_double(nearest) == number;
  return fits ? Sql(Parameter{nearest, "float8"}) : Sql();
}

void read_moment(Operand& operand, const rdf::xsd::DateTime& moment) {
  using Type = rdf::xsd::DateTime::Type;
  const bool is_date = moment.type == Type::Date;
  const bool zoned = moment.zone_minutes.has_value();
  if ((is_date ? zoned : moment.type != Type::DateTime) || moment.year < 2 || moment.year > 9998) return;
  if (moment.fraction.size() > 6) return;  // The database would round it.
  operand.kind = is_date ? Kind::Date : zoned ? Kind::ZonedDateTime : Kind::DateTime;
  operand.value = Sql(Parameter{moment.to_string(), is_date ? "date" : zoned ? "timestamptz" : "timestamp"});
}

void read_constant(Operand& operand, const Dialect& dialect) {
  const rdf::xsd::Value value(operand.variant.form->constant.get());
  const auto* number = value.as<rdf::xsd::Number>();
  if (number != nullptr && number->is_exact()) {
    operand.value = number_value(number->exact(), dialect);
    if (!operand.value.empty()) operand.kind = Kind::Number;
  } else if (number != nullptr && value.term.type() == rdf::TermType::Double && std::isfinite(number->to_double())) {
    operand.kind = Kind::Double;
    operand.value = Sql(Parameter{number->to_double(), "float8"});
  } else if (const bool* truth = value.as<bool>()) {
    operand.kind = Kind::Boolean;
    operand.value = *truth ? "TRUE" : "FALSE";
  } else if (const auto* moment = value.as<rdf::xsd::DateTime>()) {
    read_moment(operand, *moment);
  }
  if (!operand.value.empty()) operand.value = when(operand.variant.present.holds, operand.value);
}

Kind kind_of(const Column& type) {
  if (type.type == ValueType::Integer || type.type == ValueType::Decimal) {
    return type.lacks_affinity ? Kind::Opaque : Kind::Number;
  }
  if (!type.strict) return Kind::Opaque;
  switch (type.type) {
    case ValueType::Double: return Kind::Double;
    case ValueType::Boolean: return Kind::Boolean;
    case ValueType::Date: return Kind::Date;
    case ValueType::DateTime: return Kind::DateTime;
    case ValueType::ZonedDateTime: return Kind::ZonedDateTime;
    default: return Kind::Opaque;
  }
}

void read_column(Operand& operand) {
  const TermTemplate& form = *operand.variant.form;
  const Part& part = operand.variant.parts[0];
  const bool as_decimal =
      part.type.type == ValueType::Integer && part.type.strict && form.datatype == natural_datatype(ValueType::Decimal);
  if (form.texts != std::vector<std::string>(2) || (form.checks_literal && !as_decimal)) return;
  operand.kind = kind_of(part.type);
  if (operand.kind == Kind::Opaque) return;
  operand.value = part.sql;
  if (!part.type.well_typed.empty()) operand.sound = compose(part.type.well_typed, {part.sql});
  if (!part.type.strict) {  // Text is above all numbers.
    operand.above_least = compose("{} > -9e999", {part.sql});
    operand.below_greatest = compose("{} < 9e999", {part.sql});
  } else if (part.type.extremes == Extremes::NaN) {  // It is above all numbers.
    operand.below_greatest = compose("{} <> 'NaN'", {part.sql});
  } else if (part.type.extremes == Extremes::Infinities) {
    operand.above_least = compose("{} > '-infinity'", {part.sql});
    operand.below_greatest = compose("{} < 'infinity'", {part.sql});
  }
}

/// A number is promoted to be compared with a double.
void promote(Operand& operand) {
  if (operand.kind != Kind::Number) return;
  const Variant& variant = operand.variant;
  require(variant.is_constant());
  const double value = rdf::xsd::Number::of(variant.form->constant.get())->to_double();
  operand.value = when(variant.present.holds, Sql(Parameter{value, "float8"}));
  operand.kind = Kind::Double;
}

Truth compare_constants(Function function, const Operand& a, const Operand& b) {
  const rdf::xsd::Value x(a.variant.form->constant.get());
  const rdf::xsd::Value y(b.variant.form->constant.get());
  std::optional<bool> outcome;
  if (function == Function::Equal) {
    outcome = equal(x, y);
  } else if (const auto found = order(x, y)) {
    outcome = function == Function::Less ? std::is_lt(*found) : std::is_lteq(*found);
  }
  return outcome ? Truth::always(*outcome).where(all_of({a.variant.present.holds, b.variant.present.holds})) : Truth();
}

/// That `a` is below `b`, or also equal, and that both are well-typed.
Sql is_below(const Operand& a, const Operand& b, bool or_equal) {
  return all_of({compose(or_equal ? "{} <= {}" : "{} < {}", {a.value, b.value}), a.above_least, b.below_greatest,
                 a.sound, b.sound});
}

Truth compare_values(Function function, const Operand& a, const Operand& b) {
  const auto is_number = [](const Operand& x) { return all_of({x.above_least, x.below_greatest, x.sound}); };
  const Sql valid = all_of({is_number(a), is_number(b)});
  Truth truth;
  if (function != Function::Equal) {
    const bool or_equal = function == Function::LessOrEqual;
    truth = {is_below(a, b, or_equal), is_below(b, a, !or_equal)};
  } else {
    // An ill-typed literal equals itself.
    const bool one_type = a.kind != Kind::Double && a.variant.form->datatype == b.variant.form->datatype;
    const bool needs_test = !one_type && is_numeric(a.kind);
    truth = {all_of({equality(a.value, {}, b.value, {}), needs_test ? valid : Sql::kTrue}),
             all_of({compose("{} <> {}", {a.value, b.value}), valid})};
  }
  // NaN is a valid double, with which every comparison fails.
  if (a.kind == Kind::Double) {
    truth.fails = all_of({a.variant.present.holds, b.variant.present.holds, Truth::of(truth.holds).fails});
  }
  return truth;
}

Truth compare(Function function, Operand a, Operand b, const Dialect& dialect) {
  if (a.variant.is_constant() && b.variant.is_constant()) return compare_constants(function, a, b);
  const auto either = [&](Kind kind) { return a.kind == kind || b.kind == kind; };
  const bool strings = a.kind == Kind::String && b.kind == Kind::String;
  if (function == Function::Equal && (either(Kind::Node) || either(Kind::LangString) || strings)) {
    return same_term(a.variant, b.variant, dialect);
  }
  if (either(Kind::Node)) return {};
  if (strings) {
    for (Operand* text : {&a, &b}) text->value = in_dialect(dialect.exact_text, {text_of(text->variant, dialect)});
    return compare_values(function, a, b);
  }
  if (a.kind != b.kind && is_numeric(a.kind) && is_numeric(b.kind)) {
    require(!(a.kind == Kind::Double ? a : b).variant.is_constant());
    promote(a);
    promote(b);
  }
  require(!either(Kind::Opaque));
  if (a.kind == b.kind) {
    require(a.kind != Kind::LangString);
    return compare_values(function, a, b);
  }
  require(!(is_moment(a.kind) && is_moment(b.kind)) && !either(Kind::Double));
  return function == Function::Equal ? Truth::always(false).where(all_of({a.is_valid(), b.is_valid()})) : Truth();
}

Truth effective_boolean_value(const Operand& operand, const Dialect& dialect) {
  const Sql& present = operand.variant.present.holds;
  if (operand.variant.is_constant()) {
    const std::optional<bool> truth = rdf::xsd::effective_boolean_value(operand.variant.form->constant.get());
    return truth ? Truth::always(*truth).where(present) : Truth();
  }
  if (operand.kind == Kind::Node || is_moment(operand.kind)) return {};
  require(operand.kind != Kind::Opaque);
  const Sql holds = operand.value.empty()           ? compose("{} <> ''", {text_of(operand.variant, dialect)})
                    : operand.kind == Kind::Boolean ? operand.value
                                                    : all_of({compose("{} <> 0", {operand.value}), operand.is_valid()});
  return {holds, all_of({present, Truth::of(holds).fails})};
}

}  // namespace

Operand operand_of(const Variant& variant, const Dialect& dialect) {
  Operand operand{.variant = variant};
  const TermTemplate& form = *variant.form;
  const rdf::Term constant = form.constant.get();
  if (form.is_opaque()) return operand;
  if (form.kind != TermKind::Literal) {
    operand.kind = Kind::Node;
  } else if (!form.language.empty() || constant.type() == rdf::TermType::LangString) {
    operand.kind = Kind::LangString;
  } else if ((form.is_constant() ? constant.datatype() : form.datatype) == natural_datatype(ValueType::Text)) {
    operand.kind = Kind::String;
  } else if (form.is_constant()) {
    read_constant(operand, dialect);
  } else {
    read_column(operand);
  }
  return operand;
}

std::vector<Operand> operands_of(const SqlTerm& term, const Dialect& dialect) {
  std::vector<Operand> operands;
  operands.reserve(term.variants.size());
  for (const Variant& variant : term.variants) operands.push_back(operand_of(variant, dialect));
  const auto is_plain_number = [](const Operand& operand) {
    return operand.kind == Kind::Number && operand.below_greatest.is_true() && operand.sound.is_true();
  };
  if (operands.size() < 2 || !dialect.has_decimals || !std::ranges::all_of(operands, is_plain_number)) return operands;
  // Its datatype does not matter to a comparison.
  ExactNumber number = exact_number(term, dialect);
  number.is_decimal = Truth::always(true);
  return {operand_of(term_of(number).variants.at(0), dialect)};
}

Truth compare(Function function, const SqlTerm& a, const SqlTerm& b, const Dialect& dialect) {
  if (const auto sides = without_quotient(a, b, dialect))
    return compare(function, sides->first, sides->second, dialect);
  if (const auto sides = without_quotient(b, a, dialect))
    return compare(function, sides->second, sides->first, dialect);
  std::vector<Truth> cases;
  const std::vector<Operand> others = operands_of(b, dialect);
  for (const Operand& x : operands_of(a, dialect)) {
    for (const Operand& y : others) cases.push_back(compare(function, x, y, dialect));
  }
  return whichever(cases);
}

Truth effective_boolean_value(const SqlTerm& term, const Dialect& dialect) {
  std::vector<Truth> cases;
  for (const Operand& operand : operands_of(term, dialect)) cases.push_back(effective_boolean_value(operand, dialect));
  return whichever(cases);
}

Sql sort_key(const SqlTerm& term, const Dialect& dialect) {
  const std::vector<Operand> operands = operands_of(term, dialect);
  const Kind kind = operands.at(0).kind;
  const bool by_text = kind == Kind::Node || kind == Kind::String;
  std::vector<Sql> keys;
  for (const Operand& operand : operands) {
    require(operand.kind == kind && (by_text || !operand.value.empty()));
    for (const Part& part : operand.variant.parts) require(!part.type.sorts_by_prefix);
    keys.push_back(by_text ? text_of(operand.variant, dialect) : operand.value);
  }
  return by_text ? in_dialect(dialect.exact_text, {coalesce(keys)}) : coalesce(keys);
}

}  // namespace weft::federation::sql
