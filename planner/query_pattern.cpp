#include "planner/query_pattern.h"

#include "federation/endpoint/engine_services.h"
#include "planner/correlation.h"

namespace weft::planner {

using namespace sparql;

namespace {

PatternPtr distinct_values(PatternPtr input, const Variable& variable) {
  const ExprPtr is_bound = make_call(Function::Bound, {make_expr(variable)});
  return make_pattern(Distinct{make_pattern(Project{make_pattern(Filter{std::move(input), is_bound}), {variable}})});
}

/// Each value of each of the slots, as `result`. It evaluates `input` once, for a second time could give other rows.
PatternPtr values_in_one_column(PatternPtr input, const std::vector<Slot>& slots, const Variable& result,
                                FreshVariables& fresh) {
  const Variable pick = fresh.next();
  const ExprPtr unbound = make_expr(fresh.next());
  std::vector<rdf::OwnedTerm> numbers;
  std::vector<ExprPtr> choices;
  for (const Slot& slot : slots) {
    numbers.emplace_back(rdf::Term::integer(static_cast<int64_t>(numbers.size())));
    const ExprPtr is_picked = make_call(Function::SameTerm, {make_expr(pick), make_expr(numbers.back())});
    choices.push_back(make_call(Function::If, {is_picked, make_expr(*slot.variable()), unbound}));
  }
  const PatternPtr picked = make_pattern(Join{{std::move(input), values_of(pick, numbers)}});
  return distinct_values(make_pattern(Extend{picked, result, make_call(Function::Coalesce, std::move(choices))}),
                         result);
}

QueryPattern describe(const Query& query, FreshVariables& fresh) {
  const Variable resource = fresh.next();
  std::vector<rdf::OwnedTerm> named;
  std::vector<Slot> variables;
  for (const Slot& slot : query.described) {
    slot.term() != nullptr ? named.push_back(*slot.term()) : variables.push_back(slot);
  }
  PatternPtr resources = values_of(resource, named);
  if (!variables.empty()) {
    resources = make_pattern(Union{{resources, values_in_one_column(query.pattern, variables, resource, fresh)}});
  }

  const Slot blank(fresh.next());
  const Path to_blank_nodes{.kind = Path::Kind::OneOrMore, .parts = {step_to_blank_node()}};
  const PatternPtr reached =
      make_pattern(LeftJoin{resources, make_pattern(PathPattern{Slot(resource), to_blank_nodes, blank}), nullptr});
  // Not hidden, for in a template that would mean a new blank node.
  const TriplePattern triple{Slot("s"), Slot("p"), Slot("o")};
  const PatternPtr subjects = values_in_one_column(reached, {Slot(resource), blank}, "s", fresh);
  return {make_pattern(Join{{subjects, make_pattern(Bgp{{triple}})}}), triple.variables().list(), {triple}};
}

}  // namespace

QueryPattern query_pattern(Query query, const std::vector<federation::Source*>& members, FreshVariables& fresh) {
  const bool has_one_endpoint = members.size() == 1 && members[0]->traits().is_endpoint && !query.dataset;
  if (has_one_endpoint && !has_endpoint_service(query.pattern) && federation::needs_its_engine(query.pattern)) {
    query.pattern = make_pattern(Service{Slot(rdf::OwnedTerm::iri("urn:source:" + members[0]->name())), query.pattern});
  }
  switch (query.form) {
    case Query::Form::Select: return {query.pattern, query.variables};
    case Query::Form::Ask: return {make_pattern(Slice{make_pattern(Project{query.pattern, {}}), 0, 1})};
    case Query::Form::Describe: return describe(query, fresh);
    case Query::Form::Construct: break;
  }
  std::vector<Variable> variables = make_pattern(Bgp{query.construct_template})->possible.list();
  std::erase_if(variables, is_hidden);
  return {make_pattern(Project{query.pattern, variables}), variables, query.construct_template};
}

}  // namespace weft::planner
