#pragma once

#include "execops/key_tables.h"

namespace weft::execops {

/// Lets the first row with each key through: at once while there is room to remember it, and else at the end.
class Sieve {
 public:
  Sieve(std::vector<rdf::Variable> keys, const federation::Partitioning& scheme, unsigned level, Workspace& workspace)
      : keys_(std::move(keys)), level_(level), workspace_(workspace), tables_(keys_, scheme, level, workspace) {}

  /// The rows that pass now. Many threads may call it at once.
  rdf::Selection admit(const rdf::Batch& batch);
  /// Pushes the rows that were put off and pass. Each is the first with its key, but they come in no order.
  async::Task<> finish(federation::Sink& sink, async::Context context);

 private:
  std::vector<rdf::Variable> keys_;
  unsigned level_;
  Workspace& workspace_;
  KeyTables tables_;
};

}  // namespace weft::execops
