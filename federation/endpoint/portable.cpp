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

/// Engines differ in the dialect of their regular expressions, but agree on words, classes, groups and repetition. For
/// a pattern with an error, some fail the query.
bool is_portable_regex(const Call& call) {
  const std::optional<std::string_view> pattern = plain_text(call.arguments[1], " ^_-:/#@,[]()|*+?");
  if (!pattern) return false;
  for (const std::string_view dialect : {"[^", "-[", "[[", "[]", "[:", "(?", "(*", "++", "*+", "?+"}) {
    if (pattern->find(dialect) != std::string_view::npos) return false;
  }
  std::vector<ExprPtr> on_no_text = call.arguments;
  on_no_text[0] = make_expr(rdf::OwnedTerm(rdf::Term::string("")));
  if (on_no_text.size() == 3 && plain_text(on_no_text[2], "") != "i") return false;
  return constant_value(make_call(Function::Regex, on_no_text))->is_bound();
}

}  // namespace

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
