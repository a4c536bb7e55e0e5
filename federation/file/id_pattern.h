#pragma once

#include "federation/file/quad_store.h"
#include "federation/source.h"

namespace weft::federation {

/// A triple pattern in the ids of one store, which must outlive it, as must the pattern.
class IdPattern {
 public:
  IdPattern(const QuadStore& store, const sparql::TriplePattern& pattern);

  const QuadTable& table() const { return *table_; }
  /// kNoTerm where there is no constant.
  const IdQuad& constants() const { return constants_; }
  /// Null where there is no variable.
  const rdf::Variable* variable(Position position) const { return variables_[position]; }
  /// The first position with the same variable as `position`, which may be that one.
  Position first_occurrence(Position position) const;
  /// Whether the store lacks one of the constants, so that nothing matches.
  bool has_unknown_constant() const { return has_unknown_constant_; }

  /// Its `rows` are exact.
  Estimate estimate() const;
  /// How many matches to expect once these variable positions have a value.
  double fan_out(Positions given) const;

 private:
  /// The quads that have the constants.
  std::span<const IdQuad> candidates() const;
  double distinct_values(Position position, size_t rows) const;

  const QuadTable* table_;
  IdQuad constants_{};
  Positions constant_positions_;
  std::array<const rdf::Variable*, 4> variables_{};
  bool has_unknown_constant_ = false;
};

}  // namespace weft::federation
