#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "execops/operator.h"
#include "federation/partitioning.h"
#include "federation/subquery.h"
#include "sparql/join_semantics.h"

/// Makes each kind of operator. The Execution outlives them.
namespace weft::execops {

using federation::Partitioning;

// Leaves
OperatorPtr make_fetch(Execution& execution, federation::Subquery subquery);
OperatorPtr make_rows(Execution& execution, std::shared_ptr<const Batch> rows);
/// These columns of the run's seed.
OperatorPtr make_seed(Execution& execution, std::vector<Variable> variables);

// Unary operators that keep the order of their rows
OperatorPtr make_filter(Execution& execution, OperatorPtr input, const sparql::ExprPtr& condition);
/// Where the variable is bound already, as EXISTS and GRAPH can make it, this keeps the rows that agree.
OperatorPtr make_extend(Execution& execution, OperatorPtr input, Variable variable, const sparql::ExprPtr& value);
OperatorPtr make_project(Execution& execution, OperatorPtr input, std::vector<Variable> variables);
OperatorPtr make_distinct(Execution& execution, OperatorPtr input, std::vector<Variable> variables,
                          Partitioning scheme = {.keeps_order = true});
/// Counts apart for each value of `partition`. Without one, it stops its input at the limit.
OperatorPtr make_slice(Execution& execution, OperatorPtr input, uint64_t offset, std::optional<uint64_t> limit,
                       std::vector<Variable> partition);
/// The triples of a CONSTRUCT template, in the columns kTripleColumns, with duplicates.
OperatorPtr make_construct(Execution& execution, OperatorPtr input, std::vector<sparql::TriplePattern> triples);
inline const std::vector<Variable> kTripleColumns = {"subject", "predicate", "object"};

// Unary operators that take all their input first
/// Gives at least the first `limit` rows, and holds few more than that.
OperatorPtr make_sort(Execution& execution, OperatorPtr input, const std::vector<sparql::OrderKey>& keys,
                      std::optional<uint64_t> limit, Partitioning scheme = {});
/// A row that binds `placeholder` makes its group exist, and adds nothing to it. COUNT(DISTINCT *) tells rows apart by
/// `row_variables`.
OperatorPtr make_group(Execution& execution, OperatorPtr input, std::vector<Variable> keys,
                       const std::vector<sparql::Aggregate>& aggregates, std::vector<Variable> row_variables,
                       Variable placeholder, Partitioning scheme = {});
/// Merges rows that are equal on `variables` into one with a count.
OperatorPtr make_bulk(Execution& execution, OperatorPtr input, std::vector<Variable> variables,
                      Partitioning scheme = {});
/// All rows of the input, or, if a source fails, one empty solution and a warning.
OperatorPtr make_silent(Execution& execution, OperatorPtr input);

// Operators with several inputs
OperatorPtr make_union(Execution& execution, std::vector<OperatorPtr> inputs);

struct JoinStep {
  OperatorPtr right;
  sparql::JoinSemantics semantics;
  federation::KeyFlow keys;
  Partitioning scheme;
};
/// Joins `left` with each step in turn. `first_round_rows` is small where a LIMIT may need no more.
OperatorPtr make_join(Execution& execution, OperatorPtr left, std::vector<JoinStep> steps, size_t first_round_rows);

/// Numbers the distinct values of `variables` in the left rows, runs `right` with them as its seed, and joins on the
/// number, which is the one shared variable of `semantics`.
OperatorPtr make_lateral(Execution& execution, OperatorPtr left, OperatorPtr right, std::vector<Variable> variables,
                         const sparql::JoinSemantics& semantics, size_t first_round_rows);

/// Explores a graph a whole frontier at a time, by running `step` with the frontier as its keys.
OperatorPtr make_closure(Execution& execution, OperatorPtr step, federation::Reach reach);

/// Plans a SERVICE for one address.
using ServiceFactory = std::function<Task<OperatorPtr>(rdf::OwnedTerm address, Run run)>;
/// Runs the factory's operator for the constant address, or for each of the run's addresses of the variable.
OperatorPtr make_service(Execution& execution, sparql::Slot address, ServiceFactory factory);

}  // namespace weft::execops
