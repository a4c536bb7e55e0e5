#include "rdf/xsd/value.h"

#include <bit>

#include "rdf/unicode.h"
#include "rdf/xsd/datatypes.h"

namespace weft::rdf::xsd {
namespace {

/// No literal of another datatype can have the value of such a term.
bool equals_only_itself(Term term) { return !term.is_literal() || term.type() == TermType::LangString; }

bool are_comparable_strings(Term a, Term b) {
  if (a.type() != b.type()) return false;
  if (a.type() != TermType::LangString) return a.type() == TermType::String;
  return equal_ignoring_ascii_case(a.language(), b.language());
}

std::optional<std::partial_ordering> if_ordered(std::partial_ordering order) {
  return order == std::partial_ordering::unordered ? std::nullopt : std::optional(order);
}

Term key_of(std::string_view digits, int64_t more = 0) {
  return Term::integer(static_cast<int64_t>(std::hash<std::string_view>()(digits)) ^ more);
}

Term key_of(const Decimal& value) {
  const std::optional<int64_t> whole = value.to_int64();
  return whole ? Term::integer(*whole) : key_of(value.to_string());
}

// Adding 0 turns -0 into 0.
Term key_of(const Number& number, Precision precision) {
  if (precision == Precision::Exact) return number.is_exact() ? key_of(number.exact()) : Term();
  const double real = number.to_double() + 0.0;
  if (precision == Precision::Double)
    return number.type() == Number::Type::Float ? Term() : Term::integer(std::bit_cast<int64_t>(real));
  const auto coarse = static_cast<float>(real);
  // Just beside the middle of two floats, it equals one float and a double that rounds to the other.
  if (number.is_exact() && number.exact().to_float() != coarse) return {};
  return Term::integer(std::bit_cast<int32_t>(coarse + 0.0F));
}

}  // namespace

Value::Value(Term term) : term(term) {
  if (term.type() <= TermType::LangString) return;
  if (term.type() == TermType::Boolean) {
    if (const auto truth = parse_boolean(term.text())) parsed = *truth;
  } else if (auto number = Number::of(term)) {
    parsed = std::move(*number);
  } else if (const auto moment = DateTime::of(term)) {
    parsed = *moment;
  } else if (auto duration = Duration::of(term)) {
    parsed = std::move(*duration);
  }
}

std::optional<bool> equal(const Value& a, const Value& b) {
  if (!a.term.is_bound() || !b.term.is_bound()) return std::nullopt;
  if (equals_only_itself(a.term) || equals_only_itself(b.term)) return a.term == b.term;
  if (a.is_unknown() || b.is_unknown()) return a.term == b.term ? std::optional(true) : std::nullopt;
  if (a.parsed.index() != b.parsed.index()) return false;
  if (a.term.type() == TermType::String) return a.term == b.term;
  if (const auto found = order(a, b)) return std::is_eq(*found);
  // The W3C tests leave it open whether a day with a zone is the same day without one.
  if (a.term.type() == TermType::Date && b.term.type() == TermType::Date) return std::nullopt;
  return false;
}

Term equality_key(const Value& value, Precision precision) {
  if (const auto* number = value.as<Number>()) return key_of(*number, precision);
  if (precision != Precision::Float) return {};
  if (const auto* moment = value.as<DateTime>()) return key_of(moment->fraction, moment->seconds());
  if (const auto* duration = value.as<Duration>()) return key_of(duration->nominal_seconds());
  const auto* truth = value.as<bool>();
  return truth != nullptr ? Term::boolean(*truth) : value.term;
}

std::optional<std::partial_ordering> order(const Value& a, const Value& b) {
  if (a.parsed.index() != b.parsed.index()) return std::nullopt;
  if (const auto* number = a.as<Number>()) return *number <=> *b.as<Number>();
  if (const auto* moment = a.as<DateTime>()) return if_ordered(compare(*moment, *b.as<DateTime>()));
  if (const auto* truth = a.as<bool>()) return *truth <=> *b.as<bool>();
  if (const auto* duration = a.as<Duration>()) return if_ordered(compare(*duration, *b.as<Duration>()));
  if (are_comparable_strings(a.term, b.term)) return a.term.text() <=> b.term.text();
  return std::nullopt;
}

std::optional<bool> effective_boolean_value(Term term) {
  if (term.type() == TermType::Boolean) return parse_boolean(term.text()).value_or(false);
  if (term.type() == TermType::String || term.type() == TermType::LangString) return !term.text().empty();
  if (!has_numeric_datatype(term)) return std::nullopt;
  const auto number = Number::of(term);
  return number && number->to_boolean();
}

}  // namespace weft::rdf::xsd
