#pragma once

#include "federation/file/quad_store.h"
#include "federation/source.h"

namespace weft::federation {

/// How to evaluate one request for a Bgp as nested index look-ups. Each constant and each variable has a register,
/// which holds an id. The store must outlive the plan.
struct JoinPlan {
  using Register = uint32_t;
  /// Always holds kNoTerm.
  static constexpr Register kUnbound = 0;

  struct Binding {
    Position position;
    Register target;
  };
  /// One triple pattern.
  struct Step {
    const QuadIndex* index = nullptr;
    std::array<Register, 4> key{};  // Indexed by Position.
    size_t key_length = 0;
    std::vector<Binding> writes;  // Of the variables that it is the first to bind.
    std::vector<Binding> checks;  // Of further occurrences of those.
  };

  std::vector<TermId> initial_registers = {kNoTerm};
  /// The join starts once from each seed: a row of the request's keys, or else the one empty row.
  size_t seed_count = 1;
  std::vector<Register> seed_registers;
  std::vector<TermId> seeds;  // Row after row.
  std::vector<Step> steps;
  std::vector<Register> outputs;  // One for each of the request's variables.
  /// How many steps it takes to bind all of `outputs`.
  size_t output_depth = 0;
  /// About how many quads it will visit.
  double work = 0;

  /// The quads that a step must visit, given the registers.
  std::span<const IdQuad> matches(size_t step, std::span<const TermId> registers) const;
};

JoinPlan plan_join(const QuadStore& store, const Request& request);

}  // namespace weft::federation
