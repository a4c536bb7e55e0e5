#pragma once

#include <map>

#include "federation/source.h"

namespace weft::planner {

inline constexpr double kRequestRows = federation::Traits().request_rows;

/// An estimate of a pattern's solutions, and of the work to get them. It steers cost only.
struct Size {
  double rows = 1;
  /// The rows to fetch when there are no keys.
  double fetched_rows = 0;
  /// How many values each variable is drawn from.
  std::map<sparql::Variable, double> domains;
  /// The variables on which keys would spare a source work.
  sparql::VariableSet keyable;
  size_t sources = 0;
  double row_cost = 1;
  double request_rows = kRequestRows;
  /// What a key costs one source, in rows.
  double rows_for_key = 0.5;
  /// Summaries tell which of the sources each key belongs to.
  bool routes_keys = false;

  /// What sending one key costs, in rows.
  double key_rows() const { return rows_for_key * (routes_keys ? 1 : static_cast<double>(sources)); }
  double domain(const sparql::Variable& variable) const;
};

/// Adds the matches of one more source.
void add_matches(Size& size, const sparql::TriplePattern& triple, const federation::Source& source,
                 const federation::Estimate* estimate);
/// The estimate of a join, kept within what is plausible for the sizes of its sides.
double bounded_rows(double estimate, double left_rows, double right_rows);
Size joined(Size left, const Size& right);
Size united(Size left, const Size& right);
/// The share of rows that a condition is expected to keep.
double selectivity(const sparql::ExprPtr& condition);

}  // namespace weft::planner
