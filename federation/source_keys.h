#pragma once

#include <vector>

#include "sparql/algebra.h"

namespace weft::federation {

/// A Source whose schema has keys.
class KeyedSource {
 public:
  virtual ~KeyedSource() = default;
  /// Sets of variables on which no two solutions agree. Asked after a probe. It may leave any out.
  virtual std::vector<sparql::VariableSet> keys_of(const sparql::Bgp& pattern) const = 0;
};

}  // namespace weft::federation
