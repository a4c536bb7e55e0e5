#include "federation/endpoint/cautious_filter.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <set>

#include "federation/endpoint/portable.h"
#include "rdf/unicode.h"
#include "rdf/xsd/value.h"

namespace weft::federation {

using namespace sparql;
using rdf::Term;
using rdf::TermType;
using rdf::xsd::DateTime;
using enum Function;

namespace {

/// A float holds every whole number below this exactly.
constexpr int64_t kExactInFloat = 1 << 24;
constexpr std::string_view kInText = " _-:/#@,.";

enum class Side { Below, Above };

ExprPtr constant(Term term) { return make_expr(rdf::OwnedTerm(term)); }
ExprPtr text(std::string_view value) { return constant(Term::string(value)); }
ExprPtr day(std::string_view value) { return constant(Term::view(TermType::Date, value)); }
ExprPtr negated(Function test, const ExprPtr& value) { return make_call(Not, {make_call(test, {value})}); }
bool is_variable(const ExprPtr& expr) { return expr->as<Variable>() != nullptr; }

/// The only argument of a call of `function`, or else null.
ExprPtr argument_of(Function function, const ExprPtr& expr) {
  const auto* call = expr->as<Call>();
  return call != nullptr && call->function == function ? call->arguments[0] : nullptr;
}

/// A comparison that stands alone is tested on its compressed columns, where it loses whole numbers if the bound is
/// none. What it holds as text, such as -INF or a date before the year 1, lies above all numbers and dates, and passes
/// `or_odd`.
ExprPtr compared(Side side, const ExprPtr& variable, const ExprPtr& limit, const ExprPtr& or_odd) {
  return disjunction({make_call(side == Side::Below ? LessOrEqual : GreaterOrEqual, {variable, limit}), or_odd});
}

/// With a bound that is a little wider, it matters neither whether it compares as floats, doubles or decimals, nor that
/// it holds more places than it prints.
ExprPtr numbers_on(Side side, const ExprPtr& variable, double bound) {
  if (!(std::abs(bound) < 1e15)) return nullptr;
  const double slack = 0.001 + std::abs(bound) / 1e6;
  const std::string wider = fmt::format("{:.3f}", side == Side::Below ? bound + slack : bound - slack);
  return compared(side, variable, constant(Term::view(TermType::Decimal, wider)), negated(IsNumeric, variable));
}

/// Two days wider, for the zones.
ExprPtr dates_on(Side side, const ExprPtr& variable, const DateTime& bound) {
  using namespace std::chrono;
  if (bound.type > DateTime::Type::Date || bound.year < 1600 || bound.year > 9900) return nullptr;
  const year_month_day date(floor<days>(sys_seconds(seconds(bound.seconds()))) + days(side == Side::Below ? 3 : -2));
  const ExprPtr limit = day(fmt::format("{}-{:02}-{:02}", static_cast<int>(date.year()),
                                        static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day())));
  return compared(side, variable, limit, make_call(Greater, {variable, day("9999-12-01")}));
}

ExprPtr values_on(Side side, const ExprPtr& variable, Term bound) {
  const rdf::xsd::Value value(bound);
  if (const auto* number = value.as<rdf::xsd::Number>()) return numbers_on(side, variable, number->to_double());
  return value.as<DateTime>() != nullptr ? dates_on(side, variable, *value.as<DateTime>()) : nullptr;
}

ExprPtr comparison(const Call& call) {
  const size_t tested = is_variable(call.arguments[0]) ? 0 : 1;
  const ExprPtr& variable = call.arguments[tested];
  const auto* bound = call.arguments[1 - tested]->as<rdf::OwnedTerm>();
  if (!is_variable(variable) || bound == nullptr) return nullptr;
  if (call.function != Equal) {
    const bool is_upper = (call.function == Less || call.function == LessOrEqual) == (tested == 0);
    return values_on(is_upper ? Side::Below : Side::Above, variable, bound->get());
  }
  // Given `=`, it returns the constant in place of the value that it matched.
  const ExprPtr from = values_on(Side::Above, variable, bound->get());
  return from ? conjunction({from, values_on(Side::Below, variable, bound->get())}) : nullptr;
}

/// STR spells some numbers in another way than its results do.
ExprPtr or_any_number(ExprPtr test, const ExprPtr& variable) {
  return disjunction({std::move(test), make_call(IsNumeric, {variable})});
}

ExprPtr membership(const ExprPtr& filter, bool may_test_resource) {
  const std::vector<ExprPtr>& arguments = filter->as<Call>()->arguments;
  if (arguments.size() < 2 || !is_portable(filter)) return nullptr;
  const auto all_are = [&](const auto& test) {
    return std::all_of(arguments.begin() + 1, arguments.end(), [&](const ExprPtr& listed) {
      return listed->as<rdf::OwnedTerm>() != nullptr && test(listed->as<rdf::OwnedTerm>()->get());
    });
  };
  if (const ExprPtr spelled = argument_of(Str, arguments[0])) {
    const auto is_ascii = [](Term term) {
      return term.type() == TermType::String && std::ranges::all_of(term.text(), rdf::is_ascii);
    };
    return is_variable(spelled) && all_are(is_ascii) ? or_any_number(filter, spelled) : nullptr;
  }
  if (!is_variable(arguments[0])) return nullptr;
  if (all_are([](Term term) { return term.is_iri(); })) return filter;
  std::set<int64_t> numbers;
  const auto is_small = [&](Term term) {
    if (term.type() != TermType::SmallInteger) return false;
    numbers.insert(term.small_integer());
    return term.small_integer() > -kExactInFloat && term.small_integer() < kExactInFloat;
  };
  return !may_test_resource && all_are(is_small) && numbers.size() > 1 ? filter : nullptr;
}

/// It matches bytes, so a lone `.` may match too little. With `.*`, `.+` and `$` it can only match too much.
bool is_safe_regex(Call call) {
  std::string pattern(plain_text(call.arguments[1], " ^_-:/#@,[]()|*+?.$").value_or(""));
  for (size_t at = 0; at < pattern.size(); ++at) {
    const bool repeats = pattern[at + 1] == '*' || pattern[at + 1] == '+';
    if ((pattern[at] == '.' && repeats) || (pattern[at] == '$' && at + 1 == pattern.size())) pattern[at] = '_';
  }
  call.arguments[1] = text(pattern);
  return !pattern.empty() && is_portable(make_expr(std::move(call)));
}

/// REGEX, CONTAINS and STRSTARTS, of a variable or its STR, and the last two also of LCASE of those.
ExprPtr search(Call call) {
  const ExprPtr lowered = argument_of(LCase, call.arguments[0]);
  if (call.function != Regex) {
    const std::string_view wanted = plain_text(call.arguments[1], lowered ? " _-:/#@," : kInText).value_or("");
    if (wanted.empty()) return nullptr;
    if (lowered)
      call = {Regex, {lowered, text((call.function == StrStarts ? "^" : "") + std::string(wanted)), text("i")}};
  }
  const ExprPtr spelled = argument_of(Str, call.arguments[0]);
  const ExprPtr variable = spelled ? spelled : call.arguments[0];
  if (!is_variable(variable) || (call.function == Regex && !is_safe_regex(call))) return nullptr;
  if (call.function == Regex) {
    // Without the parentheses, it searches for "a|b" as plain text. The bytes are of the Kelvin sign, the long s and
    // the dotted I, whose other case is in ASCII.
    const std::string_view pattern = call.arguments[1]->as<rdf::OwnedTerm>()->get().text();
    if (call.arguments.size() == 3) {
      call.arguments[1] = text(fmt::format(R"(({})|\xE2\x84\xAA|\xC5\xBF|\xC4\xB0)", pattern));
    } else if (pattern.find_first_of("|.$") != std::string_view::npos) {
      call.arguments[1] = text(fmt::format("({})", pattern));
    }
  }
  call.arguments[0] = make_call(Str, {variable});
  const ExprPtr test = make_expr(std::move(call));
  return spelled ? or_any_number(test, variable) : test;
}

/// It compares only ASCII rightly, so the bound is the start of `last`.
ExprPtr texts_up_to(const OrderKey& key, std::string_view last) {
  constexpr size_t kMostCharacters = 12;
  const auto is_plain = [](char c) { return rdf::is_alphanumeric(c) || c == ' '; };
  std::string start(last.begin(), std::ranges::find_if_not(last, is_plain));
  start.resize(std::min(start.size(), kMostCharacters));
  if (start.empty()) return nullptr;
  const ExprPtr spelled = make_call(Str, {key.value});
  if (key.descending) return or_any_number(make_call(GreaterOrEqual, {spelled, text(start)}), key.value);
  ++start.back();
  // All but text comes first: the pattern is for dates, durations and the numbers that it holds as text.
  return disjunction({make_call(Less, {spelled, text(start)}), negated(IsLiteral, key.value),
                      make_call(IsNumeric, {key.value}),
                      make_call(Regex, {spelled, text("^([-+0-9]|P[0-9T]|INF|NaN)")})});
}

}  // namespace

ExprPtr cautious_filter(const ExprPtr& filter, bool may_test_resource) {
  const auto* call = filter->as<Call>();
  if (call == nullptr) return nullptr;
  switch (call->function) {
    case Or:
    case And: {
      std::vector<ExprPtr> parts = call->arguments;
      for (ExprPtr& part : parts) part = cautious_filter(part, may_test_resource);
      return std::ranges::count(parts, nullptr) == 0 ? make_call(call->function, parts) : nullptr;
    }
    case In: return membership(filter, may_test_resource);
    case IsBlank:
    case IsIri: return is_variable(call->arguments[0]) ? filter : nullptr;
    case Equal:
    case Less:
    case LessOrEqual:
    case Greater:
    case GreaterOrEqual: return may_test_resource ? nullptr : comparison(*call);
    case Regex:
    case Contains:
    case StrStarts: return search(*call);
    case LangMatches: {
      const ExprPtr tagged = argument_of(Lang, call->arguments[0]);
      return !may_test_resource && tagged && is_variable(tagged) && plain_text(call->arguments[1], "-") ? filter
                                                                                                        : nullptr;
    }
    default: return nullptr;
  }
}

ExprPtr cautious_filter_up_to(const OrderKey& key, Term last) {
  if (last.type() == TermType::String || last.type() == TermType::LangString) return texts_up_to(key, last.text());
  const ExprPtr near = values_on(key.descending ? Side::Above : Side::Below, key.value, last);
  if (!near) return nullptr;
  // It orders the types among one another in a way of its own.
  return disjunction({near, negated(IsLiteral, key.value),
                      make_call(NotEqual, {make_call(Lang, {key.value}), text("")}),
                      make_call(NotEqual, {make_call(Datatype, {key.value}), constant(Term::iri(last.datatype()))})});
}

}  // namespace weft::federation
