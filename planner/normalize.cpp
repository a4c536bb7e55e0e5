#include "planner/normalize.h"

#include <algorithm>
#include <utility>

#include "rdf/row_set.h"
#include "sparql/traversal.h"

namespace weft::planner {

using namespace sparql;

namespace {

/// Up to this many FROM graphs are asked for one by one, which gives better estimates.
constexpr size_t kFewGraphs = 16;

PatternPtr no_solutions() { return make_pattern(Values{std::make_shared<rdf::Batch>()}); }

PatternPtr any_triple_in(const Slot& graph, FreshVariables& fresh) {
  return make_pattern(Bgp{{{Slot(fresh.next()), Slot(fresh.next()), Slot(fresh.next()), graph}}});
}

bool has_closure(const PatternPtr& pattern) {
  return any_pattern(pattern, [](const Pattern& node) { return node.as<PathPattern>() != nullptr; });
}

/// Whether every solution uses a triple of this graph, so that the graph exists.
bool needs_triple_in(const PatternPtr& pattern, const Slot& graph) {
  const auto needs = [&](const PatternPtr& part) { return needs_triple_in(part, graph); };
  if (const auto* bgp = pattern->as<Bgp>()) {
    return std::ranges::any_of(bgp->triples, [&](const TriplePattern& triple) { return triple.graph == graph; });
  }
  if (const auto* group = pattern->as<Group>(); group != nullptr && group->keys.empty()) return false;
  const std::vector<PatternPtr> parts = children(*pattern);
  if (parts.empty() || pattern->as<Service>() != nullptr) return false;
  if (pattern->as<Join>() != nullptr) return std::ranges::any_of(parts, needs);
  return pattern->as<Union>() != nullptr ? std::ranges::all_of(parts, needs) : needs(parts.front());
}

/// Whether matching all graphs at once, with the graph as one more variable, gives what matching each apart does.
bool distributes_over_graphs(const PatternPtr& pattern, const Slot& graph) {
  return !any_pattern(pattern, [&](const Pattern& node) {
    if (const auto* bgp = node.as<Bgp>()) {
      return bgp->triples.empty() || std::ranges::any_of(bgp->triples, [&](const auto& t) { return t.graph != graph; });
    }
    const bool has_exists = std::ranges::any_of(expressions(node), [](const ExprPtr& e) { return e->has_exists; });
    return has_exists ||
           !(node.as<Join>() || node.as<Union>() || node.as<LeftJoin>() || node.as<Filter>() || node.as<Extend>());
  });
}

bool occurs_in(const Variable& variable, const PatternPtr& pattern) {
  bool occurs = false;
  rename_variables(pattern, [&](const Variable& name) {
    occurs |= name == variable;
    return name;
  });
  return occurs;
}

class Normalizer {
 public:
  Normalizer(ActiveGraph graph, FreshVariables& fresh) : graph_(std::move(graph)), fresh_(fresh) {}

  PatternPtr normalize(const PatternPtr& pattern) const {
    if (const auto* bgp = pattern->as<Bgp>()) return graph_.dataset || graph_.name ? place(bgp->triples) : pattern;
    if (const auto* path = pattern->as<PathPattern>()) return lower(path->subject, path->path, path->object);
    if (const auto* graph = pattern->as<Graph>()) {
      return graph->name.term() != nullptr ? in_named_graph(*graph) : in_each_graph(*graph);
    }
    if (pattern->as<Service>() != nullptr) return pattern;
    const PatternMap below = [this](const PatternPtr& part) { return normalize(part); };
    return map_subpatterns(pattern, below);
  }

 private:
  PatternPtr place(std::vector<TriplePattern> triples) const {
    std::optional<Slot> name = graph_.name;
    if (!name && graph_.dataset != nullptr && !triples.empty()) {
      const std::vector<rdf::OwnedTerm>& merged = graph_.dataset->default_graphs;
      if (merged.empty()) return no_solutions();
      if (merged.size() > 1) return in_merged_graphs(triples);
      name = Slot(merged.front());
    }
    for (TriplePattern& triple : triples) triple.graph = name;
    return make_pattern(Bgp{std::move(triples)});
  }

  /// A triple that two of the FROM graphs hold counts once.
  PatternPtr in_merged_graphs(const std::vector<TriplePattern>& triples) const {
    std::vector<PatternPtr> operands;
    operands.reserve(triples.size());
    for (const TriplePattern& triple : triples) operands.push_back(make_pattern(Distinct{in_any_graph(triple)}));
    return join_of(std::move(operands));
  }

  PatternPtr in_any_graph(TriplePattern triple) const {
    const std::vector<rdf::OwnedTerm>& names = graph_.dataset->default_graphs;
    if (names.size() > kFewGraphs) {
      const VariableSet variables = triple.variables();
      const Variable name = fresh_.next();
      triple.graph = Slot(name);
      return make_pattern(Project{join_of({values_of(name, names), make_pattern(Bgp{{triple}})}), variables.list()});
    }
    Union graphs;
    for (const rdf::OwnedTerm& name : names) {
      triple.graph = Slot(name);
      graphs.operands.push_back(make_pattern(Bgp{{triple}}));
    }
    return make_pattern(std::move(graphs));
  }

  PatternPtr inside(const Graph& graph, const Slot& name) const {
    return Normalizer({graph_.dataset, name}, fresh_).normalize(graph.input);
  }

  PatternPtr in_named_graph(const Graph& graph) const {
    if (graph_.dataset != nullptr && std::ranges::count(graph_.dataset->named_graphs, *graph.name.term()) == 0) {
      return no_solutions();
    }
    const PatternPtr input = inside(graph, graph.name);
    PatternPtr scoped = has_closure(input) ? make_pattern(Graph{graph.name, input}) : input;
    if (graph_.dataset != nullptr || needs_triple_in(input, graph.name)) return scoped;
    const PatternPtr exists = make_pattern(Slice{make_pattern(Project{any_triple_in(graph.name, fresh_), {}}), 0, 1});
    return join_of({exists, scoped});
  }

  /// Inside GRAPH ?g, the variable is not yet bound to the graph's name (section 18.6). A pattern that mentions it
  /// therefore runs under another name, and is compared with ?g afterwards.
  PatternPtr in_each_graph(const Graph& graph) const {
    const Variable& variable = *graph.name.variable();
    const bool is_plain = graph.input->as<Bgp>() != nullptr || !occurs_in(variable, graph.input);
    const Slot name(is_plain ? variable : fresh_.next());
    PatternPtr result = inside(graph, name);
    if (!distributes_over_graphs(result, name)) result = make_pattern(Graph{name, result});
    if (graph_.dataset != nullptr)
      result = join_of({values_of(*name.variable(), graph_.dataset->named_graphs), result});
    if (is_plain) return result;

    const ExprPtr actual = make_expr(*name.variable());
    std::vector<Variable> visible = (result->possible - VariableSet{*name.variable()}).list();
    if (!result->possible.contains(variable)) {
      visible.push_back(variable);
      return make_pattern(Project{make_pattern(Extend{result, variable, actual}), std::move(visible)});
    }
    const ExprPtr claimed = make_expr(variable);
    const ExprPtr unbound = make_call(Function::Not, {make_call(Function::Bound, {claimed})});
    result = make_pattern(
        Filter{result, make_call(Function::Or, {unbound, make_call(Function::SameTerm, {claimed, actual})})});
    const std::vector<Variable> others = (result->possible - VariableSet{variable}).list();
    return make_pattern(
        Project{make_pattern(Extend{make_pattern(Project{result, others}), variable, actual}), visible});
  }

  PatternPtr lower(const Slot& from, const Path& path, const Slot& to) const {
    std::vector<PatternPtr> parts;
    switch (path.kind) {
      case Path::Kind::Link:
        return path.iri->is_bound() ? place({{from, Slot(path.iri), to}}) : to_blank_node(from, to);
      case Path::Kind::Inverse: return lower(to, path.parts.front(), from);
      case Path::Kind::Negated: return lower_negated(from, path, to);
      case Path::Kind::Alternative:
        for (const Path& part : path.parts) parts.push_back(lower(from, part, to));
        return make_pattern(Union{std::move(parts)});
      case Path::Kind::Sequence:
        for (Slot here = from; const Path& part : path.parts) {
          const Slot there = &part == &path.parts.back() ? to : Slot(fresh_.next());
          parts.push_back(lower(std::exchange(here, there), part, there));
        }
        return join_of(std::move(parts));
      case Path::Kind::ZeroOrOne:
      case Path::Kind::ZeroOrMore:
      case Path::Kind::OneOrMore: break;
    }
    // (p+)+ is p+, (p?)? is p?, and every other such pair is p*.
    const Path& inner = path.parts.front();
    if (inner.kind == Path::Kind::ZeroOrOne || inner.kind == Path::Kind::ZeroOrMore ||
        inner.kind == Path::Kind::OneOrMore) {
      return lower(from, {.kind = inner.kind == path.kind ? path.kind : Path::Kind::ZeroOrMore, .parts = inner.parts},
                   to);
    }
    return make_pattern(PathPattern{from, path, to});
  }

  PatternPtr lower_negated(const Slot& from, const Path& path, const Slot& to) const {
    const Slot predicate(fresh_.next());
    std::array<std::vector<ExprPtr>, 2> excluded;  // Forward, then backward.
    for (const Path& part : path.parts) {
      const bool backward = part.kind == Path::Kind::Inverse;
      excluded[backward ? 1 : 0].push_back(make_expr(backward ? part.parts.front().iri : part.iri));
    }
    const auto other_than = [&](const Slot& subject, std::vector<ExprPtr> iris, const Slot& object) {
      iris.insert(iris.begin(), make_expr(*predicate.variable()));
      return make_pattern(Filter{place({{subject, predicate, object}}),
                                 make_call(Function::Not, {make_call(Function::In, std::move(iris))})});
    };
    if (excluded[1].empty()) return other_than(from, excluded[0], to);
    if (excluded[0].empty()) return other_than(to, excluded[1], from);
    return make_pattern(Union{{other_than(from, excluded[0], to), other_than(to, excluded[1], from)}});
  }

  PatternPtr to_blank_node(const Slot& from, const Slot& to) const {
    return make_pattern(
        Filter{place({{from, Slot(fresh_.next()), to}}), make_call(Function::IsBlank, {make_expr(*to.variable())})});
  }

  ActiveGraph graph_;
  FreshVariables& fresh_;
};

}  // namespace

PatternPtr normalize(const PatternPtr& pattern, const ActiveGraph& graph, FreshVariables& fresh) {
  return Normalizer(graph, fresh).normalize(pattern);
}

Path step_to_blank_node() { return {.kind = Path::Kind::Link}; }

PatternPtr graph_names(const Variable& variable, const Dataset* dataset, FreshVariables& fresh) {
  if (dataset != nullptr) return values_of(variable, dataset->named_graphs);
  return make_pattern(Distinct{make_pattern(Project{any_triple_in(Slot(variable), fresh), {variable}})});
}

PatternPtr values_of(const Variable& variable, const std::vector<rdf::OwnedTerm>& terms) {
  rdf::Batch listed = rdf::Batch::with_variables({variable});
  for (const rdf::OwnedTerm& term : terms) listed.columns[0].push_back(term.get());
  listed.rows = terms.size();
  return make_pattern(Values{std::make_shared<rdf::Batch>(distinct_rows(listed, {variable}))});
}

}  // namespace weft::planner
