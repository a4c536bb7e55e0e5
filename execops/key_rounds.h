#pragma once

#include <memory>
#include <span>

#include "federation/subquery.h"
#include "rdf/row_set.h"

namespace weft::execops {

/// The keys that have been sent so far, and the decision to stop sending them.
class KeyRounds {
 public:
  explicit KeyRounds(const federation::KeyFlow& flow)
      : flow_(flow), asked_(flow.variables), whole_(flow.variables.empty()) {}

  /// Begins a round with the keys of these rows that have not been sent. Null when the whole should be fetched instead:
  /// a key is unbound, or keys have cost as much as the whole would.
  std::shared_ptr<const rdf::Batch> next_keys(std::span<const rdf::Batch> rows);
  /// Drops the rows that this round did not ask for. Many threads may call it at once.
  void keep_requested(rdf::Batch& batch) const;
  /// Forgets the keys, so that they are sent again when they recur.
  void forget() { asked_ = rdf::RowSet(flow_.variables); }
  /// Forgets what they have cost too.
  void restart();

  bool is_whole() const { return whole_; }
  size_t bytes() const { return asked_.bytes(); }

 private:
  const federation::KeyFlow& flow_;
  rdf::RowSet asked_;
  size_t first_of_round_ = 0;
  double spent_ = 0;
  bool whole_;
};

}  // namespace weft::execops
