#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "execops/operator.h"
#include "sparql/join_semantics.h"

namespace weft::execops {

/// A join's meaning, made ready to run.
struct JoinProgram {
  JoinProgram(sparql::JoinSemantics meaning, const sparql::Environment& environment);

  sparql::JoinSemantics semantics;
  std::optional<sparql::Evaluator> condition;
  /// What a pair of rows is built with: the output, and what the condition reads.
  sparql::VariableSet pair_variables;
};

/// The right side of a join, hashed. Many threads may add rows, or many may probe, but not both at once.
///
/// An unbound variable agrees with any value. So the rows are kept apart by which shared variables they bind, and each
/// such part is indexed on those that a probing row binds too. The usual join has one part and one index.
class JoinTable {
 public:
  JoinTable(const JoinProgram& program, MemoryAccount& memory, size_t batch_rows);
  ~JoinTable();

  void add(Batch batch);
  void clear();
  size_t bytes() const { return reservation_.bytes(); }

  /// Pushes what the left rows give, however many that is, a batch at a time.
  Task<> probe(Batch left, Sink& sink, const async::Context& context);

 private:
  /// For each shared variable, whether it is bound.
  using Mask = std::vector<bool>;
  class Index;
  class Cursor;
  struct Part {
    rdf::Selection rows;
    std::map<Mask, std::unique_ptr<Index>> indexes;
  };
  /// Some left rows, and the index in which to look for their matches.
  struct Pass {
    rdf::Selection left_rows;
    const Index* index;
  };

  std::vector<Pass> passes_for(const Batch& left);
  Batch combine(const Batch& left, const rdf::Selection& left_rows, const rdf::Selection& right_rows) const;

  const JoinProgram& program_;
  size_t batch_rows_;
  std::mutex mutex_;
  Batch rows_;
  /// Keeps the text of `rows_` alive for all that is made from them.
  std::shared_ptr<Batch> owners_;
  std::map<Mask, Part> parts_;
  Reservation reservation_;
};

}  // namespace weft::execops
