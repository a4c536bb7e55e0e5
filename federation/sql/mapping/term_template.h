#pragma once

#include "federation/sql/mapping/mapping.h"
#include "federation/sql/schema.h"

namespace weft::federation::sql {

/// A term map over the columns of a known table: texts with the spellings of values between them.
struct TermTemplate {
  /// The last two are results that SQL cannot spell or compare. Nothing else here tells anything about their terms.
  enum class Reading : uint8_t {
    Template,
    Packed,    // One column with a packed term.
    Quotient,  // A number and its divisor. With a divisor of 0, it is the average of no rows.
  };

  Origin origin;
  TermKind kind = TermKind::Iri;
  rdf::OwnedTerm constant;  // Bound if there are no columns.
  std::vector<std::string> texts;
  std::vector<const Column*> columns;
  bool iri_safe = false;  // Whether values are percent-encoded.
  /// Whether only the values tell if an IRI is valid, and if `base` goes before it.
  bool checks_iri = false;
  std::string base;
  std::string blank_scope;
  /// Both are empty for a literal that takes the natural datatype of each value.
  std::string language, datatype;
  /// Whether the mapping chose a datatype that a value may not fit.
  bool checks_literal = false;

  Reading reading = Reading::Template;

  bool is_constant() const { return columns.empty(); }
  bool is_opaque() const { return reading != Reading::Template; }
};

/// A template applied to one of a statement's tables: a term that is not built yet.
struct SymbolicTerm {
  const TermTemplate* form = nullptr;
  size_t alias = 0;

  const TermTemplate* operator->() const { return form; }
  ColumnRef column(size_t index) const { return {alias, form->columns[index]}; }
  friend bool operator==(const SymbolicTerm&, const SymbolicTerm&) = default;
};

/// The spelling of each of a template's columns.
using Spellings = std::vector<std::string>;

/// Every way in which the template gives `term`, or nothing if there are too many. It errs only by listing ways that
/// give another datatype, where each value has its own.
std::optional<std::vector<Spellings>> ways_to_give(const TermTemplate& form, rdf::Term term);

/// Whether equal terms come only from values that are spelled alike. "{a}-{b}" gives "x-y-z" in two ways.
bool is_injective(const TermTemplate& form);

/// Whether the two give equal terms just when their columns are spelled alike, pair by pair, and SQL can test that.
bool are_aligned(const TermTemplate& a, const TermTemplate& b);

/// Whether the two are one recipe over the same columns.
bool are_built_alike(const TermTemplate& a, const TermTemplate& b);

/// False only if the two never give the same term.
bool may_be_equal(const TermTemplate& a, const TermTemplate& b);
bool may_give(const TermTemplate& form, rdf::Term term);

}  // namespace weft::federation::sql
