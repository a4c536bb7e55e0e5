#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "execops/join_cursor.h"
#include "execops/operator.h"
#include "federation/partitioning.h"
#include "sparql/join_semantics.h"

namespace weft::execops {

/// A join's meaning, made ready to run.
struct JoinProgram {
  JoinProgram(sparql::JoinSemantics meaning, federation::Partitioning partitioning, const Execution& execution);

  /// What is left to give of the left rows, once they have met all right rows.
  Batch rest_of(Batch left, const Matched& matched) const;

  sparql::JoinSemantics semantics;
  federation::Partitioning scheme;
  size_t batch_rows;
  std::optional<sparql::Evaluator> condition;
  /// What a pair of rows is built with: the output, and what the condition reads.
  sparql::VariableSet pair_variables;
};

/// Right rows of a join, hashed in memory. Many threads may add rows, or many may match, but not both at once.
///
/// An unbound variable agrees with any value. So the rows are kept apart by which shared variables they bind, and each
/// such part is indexed on those that a probing row binds too. The usual join has one part and one index.
class JoinTable {
 public:
  JoinTable(const JoinProgram& program, Workspace& workspace)
      : program_(program), workspace_(workspace), reservation_(workspace.memory()) {}

  void add(Batch batch);
  /// Builds the usual index with all workers. Without this, the first to match builds it alone.
  Task<> prepare(async::Context context);
  void clear();
  const RowStore& rows() const { return rows_; }
  const Reservation& reservation() const { return reservation_; }

  /// Pushes the pairs that the left rows give, however many that is, a batch at a time. The last batch may be
  /// returned instead, for the caller to push.
  Task<Batch> match(const Batch& left, Matched& matched, Sink& sink, const async::Context& context);
  /// The whole result, if the table has all right rows.
  Task<> probe(Batch left, Sink& sink, const async::Context& context);

 private:
  /// For each shared variable, whether it is bound.
  using Mask = std::vector<bool>;
  struct Part {
    std::vector<StoredRows> pieces;
    size_t rows = 0;
    std::map<Mask, JoinIndex> indexes;
  };
  /// Some left rows, and the index in which to look for their matches.
  struct Pass {
    rdf::Selection left_rows;
    const JoinIndex* index;
  };

  JoinIndex& index_on(const Mask& mask, Part& part);
  std::vector<Pass> passes_for(const Batch& left);
  Task<> share_out(PairCursor& cursor, const Batch& left, Matched& matched, Sink& sink, const async::Context& context);
  /// The rows that the pairs give.
  Batch complete(Pairs pairs, const PairCursor& cursor, const Batch& left, Matched& matched) const;
  Batch combine(const Batch& left, const Pairs& pairs) const;

  const JoinProgram& program_;
  Workspace& workspace_;
  std::mutex mutex_;
  RowStore rows_;
  std::map<Mask, Part> parts_;
  std::atomic<bool> is_sharing_out_ = false;
  Reservation reservation_;
};

}  // namespace weft::execops
