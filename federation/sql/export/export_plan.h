#pragma once

#include "federation/quad_reader.h"
#include "federation/sql/mapping/mapped_database.h"
#include "federation/sql/select.h"

namespace weft::federation::sql {

/// One statement of an export, and the quads that each of its rows gives.
struct ExportScan {
  struct Quad {
    size_t subject, predicate, object, graph;  // Among `terms`.
    Standing standing;
    std::vector<size_t> premises;  // Among `terms` too.
  };

  Select select;
  /// No two of them are built alike.
  std::vector<SymbolicTerm> terms;
  std::vector<Quad> quads;
  /// If set, this shard reads only its own share of the rows, by this column of the first table.
  const Column* split_by = nullptr;

  double estimated_quads(size_t shards) const;
};

/// One scan for all the rules that read the same rows, the largest first.
std::vector<ExportScan> plan_export(const MappedDatabase& database, const ExportRequest& request,
                                    const Dialect& dialect);

/// For a split by a range of integers, it asks the database for the least and the greatest.
Statement export_statement(const ExportScan& scan, const ExportRequest& request, Connection& connection,
                           const Dialect& dialect);

}  // namespace weft::federation::sql
