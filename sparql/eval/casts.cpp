// Section 17.5, and the same for the other XSD types that weft knows.

#include "rdf/xsd/datatypes.h"
#include "rdf/xsd/value.h"
#include "sparql/eval/functions.h"

namespace weft::sparql::eval {
namespace {

using rdf::xsd::DateTime;
using rdf::xsd::IntegerRange;
using rdf::xsd::Value;

/// XPath ignores the white space around a string that it casts.
std::string_view trimmed(Term string) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::string_view text = string.text().substr(0, string.text().find_last_not_of(kSpace) + 1);
  return text.empty() ? text : text.substr(text.find_first_not_of(kSpace));
}

Term to_string(Arguments in, Frame& frame) {
  const Value value(in[0]);
  if (const auto* number = value.as<Number>()) return frame.arena.string(number->to_string());
  if (const auto* moment = value.as<DateTime>()) return frame.arena.string(moment->to_string());
  if (const auto* truth = value.as<bool>()) return Term::string(Term::boolean(*truth).text());
  return in[0].is_blank() ? Term() : Term::string(in[0].text());
}

Term to_boolean(Arguments in, Frame&) {
  if (const auto number = Number::of(in[0])) return Term::boolean(number->to_boolean());
  std::optional<bool> truth;
  if (is_plain_string(in[0])) truth = rdf::xsd::parse_boolean(trimmed(in[0]));
  if (in[0].type() == TermType::Boolean) truth = rdf::xsd::parse_boolean(in[0].text());
  return truth ? Term::boolean(*truth) : Term();
}

std::optional<Number> as_number(Term term, Number::Type type) {
  if (is_plain_string(term)) return Number::parse(type, trimmed(term));
  const Value value(term);
  if (const auto* truth = value.as<bool>()) return Number(*truth ? 1 : 0).converted(type);
  return value.as<Number>() != nullptr ? value.as<Number>()->converted(type) : std::nullopt;
}

template <Number::Type type>
Term to_number(Arguments in, Frame& frame) {
  const auto number = as_number(in[0], type);
  return number ? number->to_term(frame.arena) : Term();
}

Term to_derived_integer(Term term, std::string_view datatype, Frame& frame) {
  const auto number = as_number(term, Number::Type::Integer);
  if (!number || !IntegerRange::of(datatype)->contains(number->exact())) return {};
  return frame.arena.literal(number->to_string(), datatype);
}

/// A dateTime casts to any of its parts, and a date to all but a time.
std::optional<DateTime> as_date_or_time(Term term, DateTime::Type type) {
  if (is_plain_string(term)) return DateTime::parse(type, trimmed(term));
  auto value = DateTime::of(term);
  if (!value) return std::nullopt;
  const bool allowed = value->type == type || value->type == DateTime::Type::DateTime ||
                       (value->type == DateTime::Type::Date && type != DateTime::Type::Time);
  value->type = type;
  return allowed ? value : std::nullopt;
}

Term to_date_or_time(Term term, std::string_view datatype, Frame& frame) {
  const auto value = as_date_or_time(term, *DateTime::type_of(datatype));
  return value ? frame.arena.literal(value->to_string(), datatype) : Term();
}

RowFunction with_datatype(Term (*cast)(Term, std::string_view, Frame&), std::string_view datatype) {
  return [cast, iri = std::string(datatype)](Arguments in, Frame& frame) { return cast(in[0], iri, frame); };
}

}  // namespace

RowFunction find_cast(std::string_view datatype) {
  switch (rdf::literal_type(datatype)) {
    case TermType::String: return to_string;
    case TermType::Boolean: return to_boolean;
    case TermType::Integer: return to_number<Number::Type::Integer>;
    case TermType::Decimal: return to_number<Number::Type::Decimal>;
    case TermType::Float: return to_number<Number::Type::Float>;
    case TermType::Double: return to_number<Number::Type::Double>;
    default: break;
  }
  if (IntegerRange::of(datatype) != nullptr) return with_datatype(to_derived_integer, datatype);
  if (DateTime::type_of(datatype)) return with_datatype(to_date_or_time, datatype);
  return nullptr;
}

}  // namespace weft::sparql::eval
