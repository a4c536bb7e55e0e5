// Paths with `*`, `+` and `?` (section 18.4).
#include <algorithm>

#include "planner/correlation.h"
#include "planner/planner.h"

namespace weft::planner {

using namespace sparql;

namespace {

constexpr double kUsualDepth = 4;

ExprPtr expr_of(const Slot& slot) {
  return slot.term() != nullptr ? make_expr(*slot.term()) : make_expr(*slot.variable());
}

/// Makes `slot` agree with `value`: a variable is bound to it or compared with it, and a constant is compared.
PlanPtr unify(PlanPtr input, const Slot& slot, const ExprPtr& value) {
  if (input->is_empty()) return input;
  if (slot.variable() != nullptr) return make_plan(op::Extend{std::move(input), *slot.variable(), value});
  return make_plan(op::Filter{std::move(input), make_call(Function::SameTerm, {expr_of(slot), value})});
}

}  // namespace

PatternPtr Planner::path_step(const Path& path, const Variable& from, const Variable& to, const Scope& scope) {
  return normalize(make_pattern(PathPattern{Slot(from), path.parts.front(), Slot(to)}), scope.graph, fresh_);
}

Size Planner::size_of_path(const PathPattern& path, const Scope& scope) {
  const std::array ends = {fresh_.next(), fresh_.next()};
  const Size step = size_of(path_step(path.path, ends[0], ends[1], scope), scope);
  Size size{.rows = std::max(step.rows, 1.0) * kUsualDepth,
            .fetched_rows = step.fetched_rows,
            .sources = step.sources,
            .row_cost = step.row_cost};
  const std::array slots = {&path.subject, &path.object};
  for (size_t i = 0; i < ends.size(); ++i) {
    if (slots[i]->variable() != nullptr) {
      size.domains[*slots[i]->variable()] = step.domain(ends[i]);
      size.keyable.insert(*slots[i]->variable());
    } else {
      size.rows = std::max(1.0, size.rows * kUsualDepth / step.domain(ends[i]));
      size.fetched_rows = size.rows;
    }
  }
  if (size.keyable.size() < 2 && (path.subject.term() != nullptr || path.object.term() != nullptr)) {
    size.keyable = {};  // It starts from its constant.
  } else if (may_have_no_steps(path.path)) {
    // Without keys, it reads every triple of the federation to find the nodes.
    size.fetched_rows = std::max(1e9, size.fetched_rows);
    size.row_cost =
        std::max(size.row_cost, scope.members->empty() ? 1 : scope.members->front().source->traits().row_cost);
  }
  return size;
}

PlanPtr Planner::plan_path(const PathPattern& path, const Demand& demand) {
  // The search starts from a constant if there is one, and else from the end that keys or outer solutions give.
  const auto rank = [&](const Slot& end) {
    if (end.term() != nullptr) return 2;
    return demand.keys.contains(*end.variable()) || demand.scope.carried().contains(*end.variable()) ? 1 : 0;
  };
  PathPattern directed = path;
  if (rank(path.object) > rank(path.subject)) {
    std::swap(directed.subject, directed.object);
    directed.path.parts = {Path{.kind = Path::Kind::Inverse, .parts = path.path.parts}};
  }
  Demand own = demand.of_input({});
  own.scope.outer.reset();
  if (!may_have_no_steps(path.path)) return plan_steps(directed.subject, directed.path, directed.object, own);
  if (!demand.scope.outer || directed.subject.term() != nullptr) {
    return union_plan({plan_no_steps(directed.subject, directed.object, own),
                       plan_steps(directed.subject, directed.path, directed.object, own)});
  }

  // An end that EXISTS has replaced by a value is a constant: it matches itself even if no triple holds it.
  const Outer& outer = *demand.scope.outer;
  const PatternPtr independent = make_pattern(PathPattern(path));
  const Demand all = demand.of_input(independent->possible);
  Operand operand = operand_of(independent, own.scope);
  const ExprPtr either = make_call(Function::Coalesce, {expr_of(path.subject), expr_of(path.object)});
  const ExprPtr has_value = make_call(Function::SameTerm, {either, either});
  const PlanPtr given = make_plan(op::Filter{seed_plan(outer), has_value});
  const PlanPtr both =
      union_plan({with_carried_variables(unify(unify(given, path.subject, either), path.object, either), all),
                  join_with(seed_plan(outer), operand, {}, outer.rows, all)});
  return both->is_empty() ? both : make_plan(op::Distinct{both, all.variables});
}

PlanPtr Planner::plan_steps(const Slot& from, const Path& path, const Slot& to, const Demand& demand) {
  federation::Reach reach{.from = fresh_.next(),
                          .to = fresh_.next(),
                          .single_step = path.kind == Path::Kind::ZeroOrOne,
                          .skips_start = may_have_no_steps(path)};
  // If it only matters that a path leads somewhere, its first step settles that.
  reach.single_step |=
      demand.distinct && to.variable() != nullptr && to != from && !demand.variables.contains(*to.variable());
  if (const Variable* graph = demand.scope.graph.variable()) reach.graph = *graph;
  if (from.term() != nullptr) reach.start = *from.term();
  if (from.variable() != nullptr && demand.keys.contains(*from.variable())) reach.start_key = *from.variable();

  if (from.term() != nullptr && !reach.single_step) {
    const Path repeated{.kind = Path::Kind::OneOrMore, .parts = path.parts};
    const PatternPtr nodes = make_pattern(Distinct{make_pattern(PathPattern{from, repeated, Slot(reach.to)})});
    if (PlanPtr reached = plan_at_one_source(nodes, Demand::of_all(demand.scope, {reach.to}))) {
      const ExprPtr is_start = make_call(Function::SameTerm, {make_expr(reach.to), expr_of(from)});
      if (reach.skips_start) reached = make_plan(op::Filter{reached, make_call(Function::Not, {is_start})});
      return unify(reached, to, make_expr(reach.to));
    }
  }

  const PatternPtr step = path_step(path, reach.from, reach.to, demand.scope);
  const Size& size = size_of(step, demand.scope);
  if (from.term() != nullptr || !reach.start_key.empty())
    reach.frontier = key_flow(size.keyable & VariableSet{reach.from}, size);
  Demand of_step = Demand::of_all(demand.scope, {reach.from, reach.to});
  of_step.keys = VariableSet(reach.frontier.variables);
  of_step.key_rows = std::max(1.0, demand.key_rows);
  of_step.distinct = rules_.has(Rule::DistinctPushdown);
  PlanPtr steps = plan(step, of_step);
  if (steps->is_empty()) return steps;

  PlanPtr result = make_plan(op::Closure{steps, reach}, steps->estimated_rows * kUsualDepth);
  if (from.variable() != nullptr) result = unify(result, from, make_expr(reach.from));
  return unify(result, to, make_expr(reach.to));
}

PlanPtr Planner::plan_no_steps(const Slot& from, const Slot& to, const Demand& demand) {
  if (from.term() != nullptr)
    return with_carried_variables(unify(unit_plan(), to, expr_of(from)),
                                  demand.of_input(to.variable() ? VariableSet{*to.variable()} : VariableSet()));
  // Between two variables, it matches each subject and each object of the graph.
  const auto any = [&] { return Slot(fresh_.next()); };
  const PatternPtr occurrences =
      make_pattern(Union{{make_pattern(Bgp{{{from, any(), any()}}}), make_pattern(Bgp{{{any(), any(), from}}})}});
  const PatternPtr nodes = make_pattern(Distinct{make_pattern(Project{occurrences, {*from.variable()}})});
  return unify(plan(normalize(nodes, demand.scope.graph, fresh_), demand.of_input({*from.variable()})), to,
               expr_of(from));
}

}  // namespace weft::planner
