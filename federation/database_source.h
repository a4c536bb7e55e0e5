#pragma once

#include <vector>

#include "sparql/algebra.h"

namespace weft::federation {

/// What a Source that is a database can tell the planner beside its counts.
class DatabaseSource {
 public:
  virtual ~DatabaseSource() = default;
  /// Sets of variables on which no two solutions agree. Asked after a probe. It may leave any out.
  virtual std::vector<sparql::VariableSet> keys_of(const sparql::Bgp& pattern) const = 0;
  /// What a statement costs beyond its rows, in rows; 0 if no more than a request usually does.
  virtual double statement_rows() const = 0;
};

}  // namespace weft::federation
