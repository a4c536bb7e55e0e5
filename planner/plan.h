#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "federation/subquery.h"
#include "sparql/join_semantics.h"

namespace weft::planner {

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
};
struct Group {
  PlanPtr input;
  VariableSet keys;
  std::vector<sparql::Aggregate> aggregates;
  VariableSet row_variables;
  Variable placeholder;
};
struct Bulk {
  PlanPtr input;
  VariableSet variables;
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

/// An immutable node. Make one with `make_plan`, which derives its variables.
struct Plan {
  using Op = std::variant<op::Fetch, op::Rows, op::Seed, op::Filter, op::Extend, op::Project, op::Distinct, op::Slice,
                          op::Sort, op::Group, op::Bulk, op::Union, op::Join, op::Lateral, op::Closure, op::Service>;
  Op op;
  /// Of the columns that it pushes: those that are bound in every row, and all.
  VariableSet certain, possible;
  double estimated_rows = 0;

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
/// The one solution that binds nothing.
PlanPtr unit_plan();

std::vector<PlanPtr> inputs(const Plan& plan);
/// Visits every node, inputs after their parent.
void for_each_node(const PlanPtr& plan, const std::function<void(const Plan&)>& visit);

}  // namespace weft::planner
