#include "sparql/parameters.h"

#include <fmt/core.h>

#include <set>

#include "sparql/traversal.h"
#include "weft/error.h"

namespace weft::sparql {
namespace {

class Substitution {
 public:
  explicit Substitution(const Parameters& parameters) : parameters_(parameters) {}

  Query in_query(Query query) {
    query.pattern = in_pattern(query.pattern);
    for (TriplePattern& triple : query.construct_template) replace(triple);
    for (Slot& slot : query.described) replace_by_iri(slot);
    for (const auto& parameter : parameters_) {
      if (!used_.contains(parameter.first))
        throw InputError(fmt::format("the query has no variable ?{}", parameter.first));
    }
    return query;
  }

 private:
  const rdf::OwnedTerm* value_of(const Variable* variable) {
    const auto found = variable != nullptr ? parameters_.find(*variable) : parameters_.end();
    if (found == parameters_.end()) return nullptr;
    used_.insert(*variable);
    return &found->second;
  }

  PatternPtr in_pattern(const PatternPtr& pattern) {
    const PatternPtr mapped =
        map_expressions(map_children(pattern, [this](const PatternPtr& part) { return in_pattern(part); }),
                        [this](const ExprPtr& expr) { return in_expression(expr); });
    Pattern::Op op = mapped->op;
    std::visit([this](auto& node) { this->replace_own(node); }, op);
    return make_pattern(std::move(op));
  }

  ExprPtr in_expression(const ExprPtr& expr) {
    if (const rdf::OwnedTerm* value = value_of(expr->as<Variable>())) return make_expr(*value);
    if (const auto* exists = expr->as<Exists>()) return make_expr(Exists{in_pattern(exists->pattern)});
    const auto* call = expr->as<Call>();
    if (call != nullptr && call->function == Function::Bound &&
        value_of(call->arguments[0]->as<Variable>()) != nullptr) {
      return make_expr(rdf::OwnedTerm(rdf::Term::boolean(true)));
    }
    return map_arguments(expr, [this](const ExprPtr& argument) { return in_expression(argument); });
  }

  /// Beneath any ORDER BY, which must stay directly under its projection.
  PatternPtr binding(PatternPtr input, const std::vector<Variable>& variables) {
    if (const auto* order = input->as<OrderBy>())
      return make_pattern(OrderBy{binding(order->input, variables), order->keys});
    for (const Variable& variable : variables) {
      const rdf::OwnedTerm* value = value_of(&variable);
      if (value == nullptr || input->certain.contains(variable)) continue;
      if (input->possible.contains(variable)) {
        input = make_pattern(Project{input, (input->possible - VariableSet{variable}).list()});
      }
      input = make_pattern(Extend{input, variable, make_expr(*value)});
    }
    return input;
  }

  void replace(Slot& slot) {
    if (const rdf::OwnedTerm* value = value_of(slot.variable())) slot = Slot(*value);
  }
  void replace_by_iri(Slot& slot) {
    if (const rdf::OwnedTerm* value = value_of(slot.variable()); value != nullptr && !(*value)->is_iri()) {
      throw InputError(fmt::format("the parameter ?{} stands where only an IRI can", *slot.variable()));
    }
    replace(slot);
  }
  void replace(TriplePattern& triple) {
    replace(triple.subject);
    replace_by_iri(triple.predicate);
    replace(triple.object);
  }
  void refuse_assignment(const Variable& variable) {
    if (value_of(&variable) == nullptr) return;
    throw InputError(fmt::format("?{} cannot be a parameter, for AS or VALUES gives it a value", variable));
  }

  void replace_own(Bgp& bgp) {
    for (TriplePattern& triple : bgp.triples) replace(triple);
  }
  void replace_own(PathPattern& path) {
    replace(path.subject);
    replace(path.object);
  }
  void replace_own(Graph& graph) { replace_by_iri(graph.name); }
  void replace_own(Service& service) { replace_by_iri(service.address); }
  void replace_own(Extend& extend) { refuse_assignment(extend.variable); }
  void replace_own(Values& values) {
    for (const Variable& variable : values.rows->variables) refuse_assignment(variable);
  }
  void replace_own(Project& project) { project.input = binding(project.input, project.variables); }
  void replace_own(Group& group) { group.input = binding(group.input, group.keys); }
  template <class NamesNoVariable>
  void replace_own(NamesNoVariable&) {}

  const Parameters& parameters_;
  std::set<Variable> used_;
};

}  // namespace

Query with_parameters(Query query, const Parameters& parameters) {
  return parameters.empty() ? std::move(query) : Substitution(parameters).in_query(std::move(query));
}

}  // namespace weft::sparql
