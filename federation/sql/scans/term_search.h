#pragma once

#include <span>

#include "federation/sql/mapping/term_template.h"
#include "federation/sql/select.h"
#include "rdf/batch.h"

namespace weft::federation::sql {

/// Builds the SQL condition that some symbolic terms equal one of some rows of terms. It never loses a row.
class TermSearch {
 public:
  enum class Outcome : uint8_t { Added, Impossible, Unsearchable };

  explicit TermSearch(std::vector<SymbolicTerm> terms);

  /// `row` has a value for each term. Unless it is Added, the condition is as before.
  Outcome add(std::span<const rdf::Term> row);

  /// It has no columns if none can be searched, and is then no condition at all.
  const OneOf& condition() const { return condition_; }
  /// Of its values.
  size_t bytes() const { return bytes_; }
  /// Whether it lets no other rows pass.
  bool is_exact() const { return exact_; }

 private:
  using Tuples = std::vector<std::vector<RawValue>>;

  /// The values of the template's searchable columns that may give `term`.
  std::optional<Tuples> tuples_for(const TermTemplate& form, rdf::Term term);

  std::vector<SymbolicTerm> terms_;
  OneOf condition_;
  size_t bytes_ = 0;
  bool exact_ = true;
};

/// What one statement asks for, of some keys.
struct KeyBlock {
  std::optional<OneOf> condition;
  /// The rows of the keys that it is for, if the condition lets others pass, which other blocks may be for.
  std::optional<rdf::Selection> to_check;
};

/// `terms` has one for each column of the keys. No blocks if no key can match.
std::vector<KeyBlock> cut_keys(const std::vector<SymbolicTerm>& terms, const rdf::Batch& keys, const Dialect& dialect);

}  // namespace weft::federation::sql
