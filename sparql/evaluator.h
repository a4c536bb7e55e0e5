#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>

#include "rdf/batch.h"
#include "sparql/algebra.h"

namespace weft::sparql {

struct OwnFunctions;

/// What all expressions of one query share.
struct Environment {
  /// Reads the clock for NOW.
  static Environment for_query(std::string base);

  std::string base;
  rdf::OwnedTerm now;
  /// Slow functions look at it between rows, and throw Cancelled.
  std::stop_token stop;
  /// May be null.
  const OwnFunctions* functions = nullptr;
  /// What all expressions together may build for one batch. Past it, evaluation throws Error.
  size_t most_built_bytes = SIZE_MAX;
};

/// An expression made ready to run a batch at a time. Many threads may use one at once.
class Evaluator {
 public:
  /// `expr` holds no EXISTS. Throws InputError for a function that weft does not know.
  Evaluator(const ExprPtr& expr, const Environment& environment);
  Evaluator(Evaluator&&) noexcept;
  ~Evaluator();

  /// A value a row, unbound where the expression is an error. The batch is made to keep the values' text alive.
  /// Batches have no counts when the expression is not deterministic.
  rdf::Column values(rdf::Batch& batch) const;
  /// The rows whose effective boolean value is true.
  rdf::Selection select(const rdf::Batch& batch) const;

 private:
  struct Program;
  std::unique_ptr<const Program> program_;
};

/// Of an expression without variables; unbound for an error.
rdf::OwnedTerm constant_value(const ExprPtr& expr);

/// BNODE(text) is the same node throughout one solution, across several Extends. It tells solutions apart by this
/// column of integers from 0 up, which an Extend adds to a batch that lacks one.
inline const Variable kSolutionNumber = "#solution";
bool needs_solution_number(const ExprPtr& expr);

/// The IRI of a function in `pattern` that weft cannot evaluate, if there is one.
std::optional<std::string> unknown_function(const PatternPtr& pattern);

}  // namespace weft::sparql
