// Section 17.4.5. Each accessor takes any date or time type that has its field.

#include <fmt/core.h>

#include "rdf/vocabulary.h"
#include "rdf/xsd/date_time.h"
#include "sparql/eval/functions.h"

namespace weft::sparql::eval {
namespace {

using rdf::xsd::DateTime;
using Field = DateTime::Field;

template <Field field, auto member>
Term integer_field(Arguments in, Frame&) {
  const auto value = DateTime::of(in[0]);
  return value && value->has(field) ? Term::integer((*value).*member) : Term();
}

Term seconds(Arguments in, Frame& frame) {
  const auto value = DateTime::of(in[0]);
  if (!value || !value->has(Field::Time)) return {};
  return frame.arena.literal(fmt::format("{}{}{}", value->second, value->fraction.empty() ? "" : ".", value->fraction),
                             TermType::Decimal);
}

Term zone_as_duration(Arguments in, Frame& frame) {
  static const std::string datatype = std::string(rdf::kXsd).append("dayTimeDuration");
  const auto value = DateTime::of(in[0]);
  if (!value || !value->zone_minutes) return {};
  const int minutes = std::abs(*value->zone_minutes);
  std::string text = *value->zone_minutes < 0 ? "-PT" : "PT";
  if (minutes >= 60) text += fmt::format("{}H", minutes / 60);
  if (minutes % 60 != 0) text += fmt::format("{}M", minutes % 60);
  if (minutes == 0) text += "0S";
  return frame.arena.literal(text, datatype);
}

Term zone_as_string(Arguments in, Frame& frame) {
  const auto value = DateTime::of(in[0]);
  return value ? frame.arena.string(value->zone_to_string()) : Term();
}

}  // namespace

NodePtr compile_date_function(Function function, Nodes& arguments) {
  switch (function) {
    case Function::Year: return make_strict(arguments, integer_field<Field::Year, &DateTime::year>);
    case Function::Month: return make_strict(arguments, integer_field<Field::Month, &DateTime::month>);
    case Function::Day: return make_strict(arguments, integer_field<Field::Day, &DateTime::day>);
    case Function::Hours: return make_strict(arguments, integer_field<Field::Time, &DateTime::hour>);
    case Function::Minutes: return make_strict(arguments, integer_field<Field::Time, &DateTime::minute>);
    case Function::Seconds: return make_strict(arguments, seconds);
    case Function::Timezone: return make_strict(arguments, zone_as_duration);
    case Function::Tz: return make_strict(arguments, zone_as_string);
    default: return nullptr;
  }
}

}  // namespace weft::sparql::eval
