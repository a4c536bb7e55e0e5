#pragma once

#include "execops/row_store.h"
#include "execops/workspace.h"
#include "federation/partitioning.h"
#include "federation/source.h"
#include "sparql/ordering.h"

namespace weft::execops {

/// What rows are sorted by.
struct SortOrder {
  std::vector<rdf::Variable> variables;
  std::vector<bool> descending;

  /// The batch has a column for each variable, and outlives the result.
  std::vector<sparql::SortColumn> columns_of(const rdf::Batch& batch) const;
};

/// Pushes the first `limit` rows in order, `batch_rows` at a time. Ties keep their order. The workers sort a range of
/// keys each.
async::Task<> push_sorted(const RowStore& rows, const SortOrder& order, const federation::Partitioning& scheme,
                          uint64_t limit, size_t batch_rows, Workspace& workspace, federation::Sink& sink,
                          async::Context context);

}  // namespace weft::execops
