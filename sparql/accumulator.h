#pragma once

#include <memory>
#include <span>

#include "rdf/batch.h"
#include "sparql/algebra.h"

namespace weft::sparql {

/// The running state of one aggregate, for all groups. One thread at a time. It copies what it keeps.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  /// Row i belongs to group `groups[i]`, which is below `group_count`, and has the argument value `values[i]`, unbound
  /// for an error. `values` is empty for COUNT(*), and `counts` when every row counts once.
  virtual void add(size_t group_count, std::span<const uint32_t> groups, std::span<const rdf::Term> values,
                   std::span<const rdf::Count> counts) = 0;
  /// Adds the rows of another accumulator of the same aggregate, whose groups have the same numbers.
  virtual void merge(const Accumulator& other) = 0;
  /// A value a group, also for groups that got no rows; unbound for an error. The text goes into `arena`.
  virtual rdf::Column finish(size_t group_count, rdf::Arena& arena) = 0;
  virtual size_t bytes() const = 0;
};

/// Ignores `aggregate.distinct`: the caller removes duplicates.
std::unique_ptr<Accumulator> make_accumulator(const Aggregate& aggregate);

}  // namespace weft::sparql
