#include "federation/endpoint/portable.h"

#include <algorithm>
#include <array>

#include "rdf/unicode.h"
#include "sparql/evaluator.h"
#include "sparql/printer.h"

namespace weft::federation {

using namespace sparql;

namespace {

constexpr size_t kMostArguments = 200;

ExprPtr text(std::string_view value) { return make_expr(rdf::OwnedTerm(rdf::Term::string(value))); }

/// Engines differ in the dialect of their regular expressions, but agree on words, classes, groups and repetition. For
/// a pattern with an error, some fail the query.
bool is_portable_regex(const Call& call) {
  const std::optional<std::string_view> pattern = plain_text(call.arguments[1], " ^_-:/#@,[]()|*+?");
  if (!pattern) return false;
  for (const std::string_view dialect : {"[^", "-[", "[[", "[]", "[:", "(?", "(*", "++", "*+", "?+"}) {
    if (pattern->find(dialect) != std::string_view::npos) return false;
  }
  std::vector<ExprPtr> on_no_text = call.arguments;
  on_no_text[0] = text("");
  if (on_no_text.size() == 3 && plain_text(on_no_text[2], "") != "i") return false;
  return constant_value(make_call(Function::Regex, on_no_text))->is_bound();
}

/// Engines differ in the line ends that `.` and `$` know. With the flag s, each matches at least what it should.
ExprPtr wider_regex(Call call) {
  std::string plainer(plain_text(call.arguments[1], " ^_-:/#@,[]()|*+?.$").value_or(""));
  if (plainer.empty()) return nullptr;
  if (plainer.ends_with('$')) plainer.back() = '_';
  std::ranges::replace(plainer, '.', '_');
  Call tested = call;
  tested.arguments[1] = text(plainer);
  if (!is_portable(make_expr(std::move(tested)))) return nullptr;
  const bool ignores_case = call.arguments.size() == 3;
  call.arguments = {call.arguments[0], call.arguments[1], text(ignores_case ? "is" : "s")};
  return make_expr(std::move(call));
}

/// They differ in the lower case of a few letters beyond ASCII, which does not matter to a search for ASCII.
bool searches_lower_case(const Call& call) {
  const auto* lowered = call.arguments[0]->as<Call>();
  return lowered != nullptr && lowered->function == Function::LCase && is_portable(lowered->arguments[0]) &&
         plain_text(call.arguments[1], " _-:/#@,.").has_value();
}

}  // namespace

ExprPtr portable_filter(const ExprPtr& filter) {
  if (is_portable(filter)) return filter;
  const auto* call = filter->as<Call>();
  if (call == nullptr || call->arguments.size() > kMostArguments) return nullptr;
  switch (call->function) {
    case Function::Or:
    case Function::And: {
      std::vector<ExprPtr> parts = call->arguments;
      std::ranges::transform(parts, parts.begin(), portable_filter);
      return std::ranges::count(parts, nullptr) == 0 ? make_call(call->function, parts) : nullptr;
    }
    case Function::Regex: return wider_regex(*call);
    case Function::Contains:
    case Function::StrStarts:
    case Function::StrEnds:
    case Function::Equal: return searches_lower_case(*call) ? filter : nullptr;
    default: return nullptr;
  }
}

std::optional<std::string_view> plain_text(const ExprPtr& expr, std::string_view also_allowed) {
  const auto* constant = expr->as<rdf::OwnedTerm>();
  if (constant == nullptr || (*constant)->type() != rdf::TermType::String) return std::nullopt;
  const auto is_plain = [&](char c) {
    return rdf::is_alphanumeric(c) || also_allowed.find(c) != std::string_view::npos;
  };
  return std::ranges::all_of((*constant)->text(), is_plain) ? std::optional((*constant)->text()) : std::nullopt;
}

bool is_portable(const ExprPtr& expr) {
  if (const auto* constant = expr->as<rdf::OwnedTerm>()) return is_printable(constant->get());
  if (expr->as<Variable>() != nullptr) return true;
  const auto* call = expr->as<Call>();
  if (call == nullptr || call->arguments.size() > kMostArguments) return false;
  using enum Function;
  constexpr std::array kPortable = {
      Or,      And,       Not,         Equal, NotEqual, Less,      LessOrEqual, Greater,  GreaterOrEqual,
      In,      Bound,     SameTerm,    IsIri, IsBlank,  IsLiteral, Str,         Datatype, Contains,
      StrEnds, StrStarts, LangMatches, Lang,  Year,     Regex};
  if (std::ranges::find(kPortable, call->function) == kPortable.end()) return false;
  if (call->function == Regex && !is_portable_regex(*call)) return false;
  return std::ranges::all_of(call->arguments, is_portable);
}

}  // namespace weft::federation
