#pragma once

#include "federation/sql/export/export_plan.h"

namespace weft::federation::sql {

/// Spells the quads of a scan's rows, mostly without making terms on the way. Safe from many threads.
class QuadSpeller {
 public:
  QuadSpeller(const ExportScan& scan, bool named_graphs);

  /// Throws DatabaseError for a value that makes no valid term.
  void spell(const RowBlock& block, QuadSink& sink) const;

 private:
  /// A term as N-Triples spells it: texts, with values between them.
  struct Recipe {
    const TermTemplate* form = nullptr;
    std::vector<size_t> places;
    /// None if each term has to be built, because its value decides how it is spelled or whether it is valid.
    std::vector<std::string> texts;
  };

  static void append(std::string& out, const Recipe& recipe, const RowBlock& block, size_t row);

  std::vector<Recipe> recipes_;
  std::vector<ExportScan::Quad> quads_;
  bool named_graphs_;
};

}  // namespace weft::federation::sql
