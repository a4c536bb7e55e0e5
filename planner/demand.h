#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "federation/source.h"
#include "planner/normalize.h"
#include "planner/size.h"
#include "sparql/join_semantics.h"

namespace weft::planner {

/// A source as the planner sees it.
struct Member {
  federation::Source* source = nullptr;
  /// Whose estimates stand for it: itself, or the endpoint of which it is a part.
  federation::Source* origin = nullptr;
};
using Members = std::shared_ptr<const std::vector<Member>>;

/// The outer solutions, inside the pattern of an EXISTS. Each row there carries the number and the values of its own.
struct Outer {
  sparql::Variable number;
  /// The number is among them.
  sparql::VariableSet variables, certain;
  /// For each outer variable that may be unbound, a copy that the pattern cannot bind.
  std::vector<sparql::JoinSemantics::Substituted> witnesses;
  double rows = 1;
};

/// Where a pattern is evaluated. It decides what the answer is.
struct Scope {
  Members members;
  ActiveGraph graph;
  std::optional<Outer> outer;

  /// The variables that every row carries, and by which grouping, DISTINCT and LIMIT keep rows apart.
  sparql::VariableSet carried() const {
    sparql::VariableSet variables = outer ? outer->variables : sparql::VariableSet();
    if (graph.variable() != nullptr) variables.insert(*graph.variable());
    return variables;
  }
};

/// What the rest of the query wants of a pattern. A plan may give more.
struct Demand {
  Scope scope;
  sparql::VariableSet variables;
  /// The variables on which its runs may get keys, and about how many.
  sparql::VariableSet keys;
  double key_rows = 0;
  /// It does not matter how often a row comes.
  bool distinct = false;
  /// Rows may come with counts.
  bool counts = false;
  /// Any this many rows will do; distinct ones, if `distinct`.
  std::optional<uint64_t> limit;
  /// The query is likely to stop after about this many rows.
  std::optional<uint64_t> row_goal;

  /// For an input whose rows may yet be dropped, and from which `more` is read as well.
  Demand of_input(const sparql::VariableSet& more) const {
    Demand input = *this;
    input.variables |= more;
    input.limit.reset();
    return input;
  }
  /// For a pattern of which every row is wanted.
  static Demand of_all(Scope scope, sparql::VariableSet variables) { return {std::move(scope), std::move(variables)}; }
};

}  // namespace weft::planner
