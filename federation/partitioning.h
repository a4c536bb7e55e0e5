#pragma once

#include <vector>

#include "rdf/batch.h"

namespace weft::federation {

/// How an operator that holds rows divides them among the workers. It changes no answer.
struct Partitioning {
  enum class Input {
    /// One stream, in any order.
    Whole,
    /// The partitions of the operator below, which keep the rows that agree on `shared` together.
    Parts,
    /// Sorted by `shared`, so that it can be cut wherever those change.
    Runs,
    /// No two rows agree on `shared`, so that each batch can be taken by itself.
    Unique,
  };

  Input input = Input::Whole;
  std::vector<rdf::Variable> shared;
  /// What is hashed. For a join, the shared variables that both sides always bind; otherwise none means all keys.
  std::vector<rdf::Variable> variables;
  /// `variables` are fewer than the operator's own keys, because that is how the operator above divides its rows.
  bool is_pushed = false;
  /// False: all rows go into one table, or one range.
  bool is_parallel = true;
  /// A sort leaves the rows where they are, and partitions their numbers.
  bool by_index = true;
  bool splits_heavy_keys = true;
  /// A join's small table is built in one piece.
  bool broadcasts = true;
  /// A join hashes both sides, and gives rows before either has ended.
  bool is_symmetric = false;
  /// The order of the input is part of the answer.
  bool keeps_order = false;
};

/// A join's right side with fewer rows than this is not worth partitioning.
inline constexpr size_t kBroadcastRows = size_t{1} << 15;

}  // namespace weft::federation
