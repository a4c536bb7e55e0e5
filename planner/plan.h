#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "federation/partitioning.h"
#include "federation/subquery.h"
#include "sparql/join_semantics.h"

namespace weft::planner {

using federation::Partitioning;
using sparql::ExprPtr;
using sparql::PatternPtr;
using sparql::Variable;
using sparql::VariableSet;

using PlanPtr = std::shared_ptr<const struct Plan>;
struct Demand;

/// The nodes of a physical plan. execops/operators.h says what each does.
namespace op {

struct Fetch {
  federation::Subquery subquery;
  struct LeftOut {
    std::string source;
    /// Otherwise by a probe.
    bool by_summary = false;
  };
  std::vector<LeftOut> left_out;
};
struct Rows {
  std::shared_ptr<const rdf::Batch> rows;
};
struct Seed {
  VariableSet variables, certain;
};
struct Filter {
  PlanPtr input;
  ExprPtr condition;
};
struct Extend {
  PlanPtr input;
  Variable variable;
  ExprPtr value;
};
struct Project {
  PlanPtr input;
  VariableSet variables;
};
struct Distinct {
  PlanPtr input;
  VariableSet variables;
  Partitioning scheme;
};
struct Slice {
  PlanPtr input;
  uint64_t offset = 0;
  std::optional<uint64_t> limit;
  VariableSet partition;
};
struct Sort {
  PlanPtr input;
  std::vector<sparql::OrderKey> keys;
  std::optional<uint64_t> limit;
  Partitioning scheme;
};
struct Group {
  PlanPtr input;
  VariableSet keys;
  std::vector<sparql::Aggregate> aggregates;
  VariableSet row_variables;
  Variable placeholder;
  /// The keys that are expected to have many values.
  VariableSet varied_keys;
  Partitioning scheme;
};
struct Bulk {
  PlanPtr input;
  VariableSet variables;
  Partitioning scheme;
};
struct Union {
  std::vector<PlanPtr> inputs;
};
struct JoinStep {
  PlanPtr right;
  sparql::JoinSemantics semantics;
  federation::KeyFlow keys;
  /// Of the chain's rows after this step.
  VariableSet certain, possible;
  Partitioning scheme;
};
struct Join {
  PlanPtr left;
  /// Shared, because a chain is planned by adding a step at a time.
  std::vector<std::shared_ptr<const JoinStep>> steps;
  size_t first_round_rows = 0;
};
struct Lateral {
  PlanPtr left, right;
  VariableSet variables;
  sparql::JoinSemantics semantics;
  size_t first_round_rows = 0;
};
struct Closure {
  PlanPtr step;
  federation::Reach reach;
};
/// A SERVICE that is planned when it runs: its address is a variable, or asking it may fail silently.
struct Service {
  PatternPtr service;
  std::shared_ptr<const Demand> demand;
};

}  // namespace op

/// How the rows of a plan are arranged. It may leave out anything that holds.
struct Layout {
  /// No two rows agree on all variables of one of these.
  std::vector<VariableSet> keys;
  /// It can give its rows in parts, with those that agree on these in the same one.
  std::optional<VariableSet> partitioned_on;
  /// The order of the rows is part of the answer.
  bool is_ordered = false;
  /// The first keys of that order, as far as they are variables that the rows still have.
  std::vector<sparql::OrderKey> order;
};

/// An immutable node. Make one with `make_plan`, which derives its variables.
struct Plan {
  using Op = std::variant<op::Fetch, op::Rows, op::Seed, op::Filter, op::Extend, op::Project, op::Distinct, op::Slice,
                          op::Sort, op::Group, op::Bulk, op::Union, op::Join, op::Lateral, op::Closure, op::Service>;
  Op op;
  /// Of the columns that it pushes: those that are bound in every row, and all.
  VariableSet certain, possible;
  double estimated_rows = 0;
  /// Set by `partitioned`.
  Layout layout;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&op);
  }
  /// It is known to have no rows.
  bool is_empty() const { return as<op::Rows>() != nullptr && as<op::Rows>()->rows->rows == 0; }
};

/// Without an estimate, the node is taken to give as many rows as its first input.
PlanPtr make_plan(Plan::Op op, std::optional<double> estimated_rows = std::nullopt);
/// Derives the variables of a step that follows `left`.
std::shared_ptr<const op::JoinStep> make_step(const Plan& left, op::JoinStep step);
PlanPtr empty_plan();
/// Of those that are not known to be empty.
PlanPtr union_plan(std::vector<PlanPtr> inputs);
/// The one solution that binds nothing.
PlanPtr unit_plan();

std::vector<PlanPtr> inputs(const Plan& plan);
/// The same node over other inputs, as many and in the same order, which give the same rows.
Plan with_inputs(Plan plan, const std::vector<PlanPtr>& inputs);
/// Visits every node, inputs after their parent.
void for_each_node(const PlanPtr& plan, const std::function<void(const Plan&)>& visit);

}  // namespace weft::planner
