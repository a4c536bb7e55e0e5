#include "federation/endpoint/select.h"

#include <algorithm>
#include <charconv>

#include "federation/endpoint/engine_services.h"
#include "sparql/printer.h"
#include "sparql/traversal.h"

namespace weft::federation {

using namespace sparql;

namespace {

bool counts_distinct_rows(const Pattern& pattern) {
  const auto* group = pattern.as<Group>();
  return group != nullptr && std::ranges::any_of(group->aggregates, [](const Aggregate& aggregate) {
           return aggregate.distinct && !aggregate.argument;
         });
}

bool selects(const Pattern& pattern, const std::vector<Variable>& variables) {
  if (pattern.as<Slice>() != nullptr || pattern.as<Distinct>() != nullptr)
    return selects(*children(pattern).front(), variables);
  const auto* project = pattern.as<Project>();
  return project != nullptr && !variables.empty() && VariableSet(project->variables) == VariableSet(variables);
}

/// Underscores with which no variable of the pattern begins.
std::string unused_prefix(const PatternPtr& pattern) {
  size_t longest = 0;
  rename_variables(pattern, [&](const Variable& variable) {
    longest = std::max(longest, std::min(variable.find_first_not_of('_'), variable.size()));
    return variable;
  });
  return std::string(longest + 1, '_');
}

}  // namespace

PatternPtr Select::as_pattern() const {
  // A pattern that is this very SELECT already keeps its form, and with that the order of its rows.
  if (!distinct && !limit && offset == 0 && selects(*pattern, variables)) return pattern;
  PatternPtr select = variables.empty() ? make_pattern(Project{tagged(pattern, "#one", 1), {"#one"}})
                                        : make_pattern(Project{pattern, variables});
  if (distinct) select = make_pattern(Distinct{select});
  return limit || offset > 0 ? make_pattern(Slice{select, offset, limit}) : select;
}

SelectText to_text(const Select& select) {
  Query query{.pattern = select.as_pattern(), .variables = select.variables};
  // Naming a blank node of the pattern would change what COUNT(DISTINCT *) counts.
  const bool keep_blank_nodes = any_pattern(select.pattern, counts_distinct_rows);
  const std::string prefix = unused_prefix(query.pattern);
  const auto spell = [&](const Variable& variable) {
    return !is_hidden(variable) || (keep_blank_nodes && variable.starts_with("#b")) ? variable
                                                                                    : prefix + variable.substr(1);
  };
  query.pattern = rename_variables(without_label_variables(query.pattern), spell);
  std::ranges::transform(query.variables, query.variables.begin(), spell);
  return {to_sparql(query), query.variables};
}

std::string identity_of(const Select& select) {
  std::map<Variable, Variable> numbered;
  const auto number = [&](const Variable& variable) {
    return numbered.try_emplace(variable, "v" + std::to_string(numbered.size())).first->second;
  };
  for (const Variable& variable : select.variables) number(variable);
  return to_sparql(rename_variables(select.as_pattern(), number));
}

PatternPtr count_of(PatternPtr pattern, const Variable& result) {
  return make_pattern(Group{std::move(pattern), {}, {Aggregate{.result = result}}});
}

PatternPtr tagged(PatternPtr pattern, const Variable& variable, int64_t number) {
  return make_pattern(Extend{std::move(pattern), variable, make_expr(rdf::OwnedTerm(rdf::Term::integer(number)))});
}

std::optional<int64_t> whole_number(rdf::Term term) {
  const rdf::LexicalForm form(term);
  const std::string_view text = form.view();
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace weft::federation
