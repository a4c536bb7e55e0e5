#pragma once

#include <mutex>
#include <set>
#include <string>

#include "federation/endpoint/select.h"

namespace weft::federation {

/// Gets floats and doubles exactly from an engine that writes six digits of them. STR gives sixteen, and the
/// difference between the value and that text gives the rest. The extra columns are dear, so they are asked for only
/// where such numbers have been seen, and this remembers the predicates that had them.
class ExactDoubles {
 public:
  /// The variables of `select` that are known to need repair.
  sparql::VariableSet expected(const Select& select);
  void remember(const Select& select, const sparql::VariableSet& variables);

  /// The variables that hold floats or doubles in this batch.
  static sparql::VariableSet found_in(const rdf::Batch& batch);
  static Select with_repair_columns(Select select, const sparql::VariableSet& variables);
  /// Uses the repair columns, and drops them.
  static void repair(rdf::Batch& batch, const sparql::VariableSet& variables);
  /// Spells a float or double that has all its digits as `repair` does. Any other term stays as it is.
  static rdf::Term respelled(rdf::Term term, rdf::Arena& arena);

 private:
  std::mutex mutex_;
  std::set<std::string, std::less<>> predicates_;
};

}  // namespace weft::federation
