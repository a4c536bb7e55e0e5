#pragma once

#include "federation/file/join_plan.h"

namespace weft::federation {

/// Walks one share of a plan's solutions, depth first, and can pause anywhere. It needs memory only for its path.
class JoinCursor {
 public:
  /// One of `count` disjoint shares that together hold every solution.
  struct Share {
    size_t index = 0, count = 1;
  };

  /// All three must outlive the cursor.
  JoinCursor(const Dictionary& dictionary, const JoinPlan& plan, const Request& request, Share share);

  bool done() const { return depth_ == 0 && next_seed_ == end_seed_; }
  /// Adds solutions until the batch has `rows`, or for about a millisecond, so that the caller can look for a stop.
  void fill(rdf::Batch& batch, size_t rows);

 private:
  void load_next_seed();
  bool bind_next_quad();
  /// Continues from a partial solution of the first `depth_` steps.
  void descend(rdf::Batch& batch);
  void emit(rdf::Batch& batch, size_t count);

  const Dictionary& dictionary_;
  const JoinPlan& plan_;
  bool distinct_;
  Share first_step_share_;
  size_t next_seed_ = 0, end_seed_;
  std::vector<TermId> registers_;
  std::vector<std::span<const IdQuad>> unvisited_;  // For each of the first `depth_` steps.
  size_t depth_ = 0;
  std::vector<bool> emitted_;  // By id, when the distinct values of one variable are wanted.
};

}  // namespace weft::federation
