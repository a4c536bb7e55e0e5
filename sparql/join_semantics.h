#pragma once

#include <vector>

#include "sparql/algebra.h"

namespace weft::sparql {

enum class JoinKind {
  Inner,
  Left,
  Minus,
  Mark,  // Keeps each left row once, and binds `mark` to whether it has a match: EXISTS.
};

/// What a join means, however it is run.
struct JoinSemantics {
  /// A variable that EXISTS or GRAPH has replaced by a value, and that MINUS therefore does not count as shared, in the
  /// rows where `witness` is bound.
  struct Substituted {
    Variable variable, witness;
  };

  JoinKind kind = JoinKind::Inner;
  /// The variables that both sides may bind.
  std::vector<Variable> shared;
  /// A further test of each pair; may be null.
  ExprPtr condition;
  Variable mark;
  std::vector<Substituted> substituted;
  /// The variables that anything after the join reads.
  VariableSet output;

  /// Its rows have variables of the right side, and a left row may come more than once.
  bool gives_pairs() const { return kind == JoinKind::Inner || kind == JoinKind::Left; }
};

}  // namespace weft::sparql
