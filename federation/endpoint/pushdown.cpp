#include "federation/endpoint/pushdown.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "federation/endpoint/select.h"
#include "rdf/results/readable.h"
#include "sparql/evaluator.h"
#include "sparql/printer.h"
#include "sparql/traversal.h"

namespace weft::federation {

using namespace sparql;
using rdf::TermType;

namespace {

// Engines plan a larger request slowly, or refuse it.
constexpr size_t kMostTriples = 32;
constexpr size_t kMostNodes = 200;

bool is_plain_text(const ExprPtr& expr, std::string_view also_allowed) {
  const auto* constant = expr->as<rdf::OwnedTerm>();
  return constant != nullptr && (*constant)->type() == TermType::String &&
         std::ranges::all_of((*constant)->text(), [&](unsigned char c) {
           return std::isalnum(c) != 0 || also_allowed.find(static_cast<char>(c)) != std::string_view::npos;
         });
}

std::string_view text_of(const ExprPtr& constant) { return constant->as<rdf::OwnedTerm>()->get().text(); }

/// Engines differ in the dialect of their regular expressions, but agree on words, classes, groups and repetition. For
/// a pattern with an error, some fail the query.
bool is_portable_regex(const Call& call) {
  if (!is_plain_text(call.arguments[1], " ^_-:/#@,[]()|*+?")) return false;
  const std::string_view pattern = text_of(call.arguments[1]);
  for (const std::string_view dialect : {"[^", "-[", "[[", "[]", "[:", "(?", "(*", "++", "*+", "?+"}) {
    if (pattern.find(dialect) != std::string_view::npos) return false;
  }
  std::vector<ExprPtr> on_no_text = call.arguments;
  on_no_text[0] = make_expr(rdf::OwnedTerm(rdf::Term::string("")));
  if (on_no_text.size() == 3 && !(is_plain_text(on_no_text[2], "") && text_of(on_no_text[2]) == "i")) return false;
  return constant_value(make_call(Function::Regex, on_no_text))->is_bound();
}

/// Whether every standard engine computes the same value as weft. They differ in the digits of a quotient, in how
/// they spell what they compute, and in whether they count characters or UTF-16 units.
bool is_portable(const ExprPtr& expr) {
  if (const auto* constant = expr->as<rdf::OwnedTerm>()) return is_printable(constant->get());
  if (expr->as<Variable>() != nullptr) return true;
  const auto* call = expr->as<Call>();
  if (call == nullptr || call->arguments.size() > kMostNodes) return false;
  using enum Function;
  constexpr std::array kPortable = {
      Or,      And,       Not,         Equal, NotEqual, Less,      LessOrEqual, Greater,  GreaterOrEqual,
      In,      Bound,     SameTerm,    IsIri, IsBlank,  IsLiteral, Str,         Datatype, Contains,
      StrEnds, StrStarts, LangMatches, Lang,  Year,     Regex};
  if (std::ranges::find(kPortable, call->function) == kPortable.end()) return false;
  if (call->function == Regex && !is_portable_regex(*call)) return false;
  return std::ranges::all_of(call->arguments, is_portable);
}

bool is_sendable(const Slot* slot) { return slot->term() == nullptr || is_printable(slot->term()->get()); }

bool is_portable_node(const Profile& profile, const Pattern& pattern) {
  if (const auto* bgp = pattern.as<Bgp>()) {
    return bgp->triples.size() <= kMostTriples && std::ranges::all_of(bgp->triples, [](const TriplePattern& triple) {
             return std::ranges::all_of(triple.slots(), is_sendable);
           });
  }
  if (const auto* group = pattern.as<Group>()) {
    const bool only_counts = std::ranges::all_of(group->aggregates, [](const Aggregate& aggregate) {
      return aggregate.kind == Aggregate::Kind::Count && (aggregate.argument || !aggregate.distinct);
    });
    if (!only_counts) return false;
  }
  if (pattern.as<PathPattern>() || pattern.as<Service>() || pattern.as<Graph>()) return false;
  // Some engines respell the literals of VALUES and BIND.
  if (const auto* values = pattern.as<Values>()) {
    const auto is_sendable_iri = [](rdf::Term term) { return term.is_iri() && is_printable(term); };
    return values->rows->rows > 0 && values->rows->rows <= profile.block_keys && values->rows->columns.size() == 1 &&
           std::ranges::all_of(values->rows->columns[0], is_sendable_iri);
  }
  if (pattern.as<OrderBy>() != nullptr && !profile.orders_by_code_point) return false;
  if (const auto* extend = pattern.as<Extend>()) return extend->value->as<Variable>() != nullptr;
  return std::ranges::all_of(expressions(pattern), is_portable);
}

/// An engine that matches literals by value joins on them wrongly.
bool joins_only_on_resources(const Bgp& bgp) {
  const VariableSet resources = resource_variables(bgp);
  VariableSet objects;
  return std::ranges::all_of(bgp.triples, [&](const TriplePattern& triple) {
    const Variable* object = triple.object.variable();
    if (object == nullptr || resources.contains(*object)) return true;
    const bool is_first = !objects.contains(*object);
    objects.insert(*object);
    return is_first;
  });
}

/// For connected patterns. Virtuoso loses rows of `?a ?p ?b . ?b ?p ?a`.
bool has_no_cycle(const Bgp& bgp) {
  size_t occurrences = 0;
  VariableSet all;
  for (TriplePattern triple : bgp.triples) {
    triple.graph.reset();
    occurrences += triple.variables().size();
    all |= triple.variables();
  }
  return occurrences - all.size() < std::max<size_t>(bgp.triples.size(), 1);
}

bool is_variable(const ExprPtr& expr) { return expr->as<Variable>() != nullptr; }

bool is_call_on_variable(const ExprPtr& expr, Function function) {
  const auto* call = expr->as<Call>();
  return call != nullptr && call->function == function && is_variable(call->arguments[0]);
}

/// `?x < 2.5` as `?x <= 4`. With a small whole number as the bound, it does not matter whether an engine compares as
/// floats, doubles or decimals.
ExprPtr looser_comparison(const Call& call) {
  const size_t tested = is_variable(call.arguments[0]) ? 0 : 1;
  const auto* constant = call.arguments[1 - tested]->as<rdf::OwnedTerm>();
  if (!is_variable(call.arguments[tested]) || constant == nullptr) return nullptr;
  if ((*constant)->type() < TermType::SmallInteger || (*constant)->type() > TermType::Double) return nullptr;
  const rdf::LexicalForm form(constant->get());
  double bound = NAN;
  std::from_chars(form.view().data(), form.view().data() + form.view().size(), bound);
  if (!(std::abs(bound) < (1 << 24) - 2)) return nullptr;
  if ((*constant)->type() == TermType::SmallInteger) return make_call(call.function, call.arguments);
  const bool is_upper = (call.function == Function::Less || call.function == Function::LessOrEqual) == (tested == 0);
  const auto whole = static_cast<int64_t>(is_upper ? std::ceil(bound) + 1 : std::floor(bound) - 1);
  return make_call(is_upper ? Function::LessOrEqual : Function::GreaterOrEqual,
                   {call.arguments[tested], make_expr(rdf::OwnedTerm(rdf::Term::integer(whole)))});
}

/// The few tests that Virtuoso neither fails on nor gets wrong in the direction that loses rows.
ExprPtr cautious_filter(const ExprPtr& filter, bool may_test_resource) {
  const auto* call = filter->as<Call>();
  if (call == nullptr) return nullptr;
  std::vector<ExprPtr> arguments = call->arguments;
  switch (call->function) {
    case Function::Or:
    case Function::And:
      for (ExprPtr& part : arguments) part = cautious_filter(part, may_test_resource);
      return std::ranges::count(arguments, nullptr) == 0 ? make_call(call->function, arguments) : nullptr;
    case Function::In: {
      const auto is_iri = [](const ExprPtr& e) {
        return e->as<rdf::OwnedTerm>() != nullptr && (*e->as<rdf::OwnedTerm>())->is_iri();
      };
      const bool lists_iris = arguments.size() > 1 && std::all_of(arguments.begin() + 1, arguments.end(), is_iri);
      return lists_iris && is_variable(arguments[0]) && is_portable(filter) ? filter : nullptr;
    }
    case Function::IsBlank:
    case Function::IsIri: return is_variable(arguments[0]) ? filter : nullptr;
    case Function::Less:
    case Function::LessOrEqual:
    case Function::Greater:
    case Function::GreaterOrEqual: return may_test_resource ? nullptr : looser_comparison(*call);
    case Function::Regex:
    case Function::Contains:
    case Function::StrStarts:
      if (!is_variable(arguments[0]) || !is_portable(filter)) break;
      if (call->function != Function::Regex && !is_plain_text(arguments[1], " _-:/#@,.")) break;
      if (text_of(arguments[1]).empty()) break;
      // Without the parentheses, Virtuoso searches for "a|b" as plain text.
      if (text_of(arguments[1]).find('|') != std::string_view::npos) {
        arguments[1] = make_expr(rdf::OwnedTerm(rdf::Term::string("(" + std::string(text_of(arguments[1])) + ")")));
      }
      arguments[0] = make_call(Function::Str, {arguments[0]});
      return make_call(call->function, arguments);
    case Function::LangMatches:
      return !may_test_resource && is_call_on_variable(arguments[0], Function::Lang) && is_plain_text(arguments[1], "-")
                 ? filter
                 : nullptr;
    default: break;
  }
  return nullptr;
}

}  // namespace

bool engine_evaluates(const Profile& profile, const PatternPtr& pattern) {
  if (const auto* bgp = pattern->as<Bgp>()) {
    return bgp->triples.size() <= kMostTriples &&
           (profile.matches_terms || (joins_only_on_resources(*bgp) && has_no_cycle(*bgp)));
  }
  if (!profile.standard_expressions || !profile.matches_terms || profile.repeats_triples) return false;
  size_t nodes = 0;
  return !any_pattern(pattern,
                      [&](const Pattern& node) { return ++nodes > kMostNodes || !is_portable_node(profile, node); });
}

ExprPtr filter_for_engine(const Profile& profile, const ExprPtr& filter, bool may_test_resource) {
  if (!profile.standard_expressions) return cautious_filter(filter, may_test_resource);
  return is_portable(filter) ? filter : nullptr;
}

bool can_send(const Profile& profile, rdf::Term term) {
  if (!is_printable(term)) return false;
  if (profile.matches_terms) return true;
  // Such an engine parses what it is sent, fails the query on a value that it cannot hold, and misses some doubles and
  // times.
  switch (term.type()) {
    case TermType::Iri:
    case TermType::SmallInteger: return true;
    case TermType::String:
    case TermType::LangString: return term.text().find('\0') == std::string_view::npos;
    case TermType::Boolean: return term.text() == "true" || term.text() == "false";
    case TermType::Decimal: return term.text().size() <= 15 && rdf::is_bare_literal(term);
    case TermType::OtherLiteral:
      if (term.datatype().ends_with("#int") || term.datatype().ends_with("#long"))
        return whole_number(term).has_value();
      return !term.datatype().starts_with("http://www.w3.org/") && !term.datatype().starts_with("http://www.open");
    default: return false;
  }
}

VariableSet resource_variables(const Bgp& bgp) {
  VariableSet variables;
  for (TriplePattern triple : bgp.triples) {
    triple.object = triple.subject;
    variables |= triple.variables();
  }
  return variables;
}

}  // namespace weft::federation
