#pragma once

#include <exception>
#include <span>

#include "federation/sql/mapping/term_template.h"
#include "federation/sql/sql_text.h"

/// RDF terms as SQL expressions. Their text is not built: the database sees only the values inside the templates.
namespace weft::federation::sql {

/// Thrown where SQL cannot give exactly SPARQL's answer. The mediator then does that part.
struct Untranslatable : std::exception {};

inline void require(bool translatable) {
  if (!translatable) throw Untranslatable();
}
/// `compose`, for a pattern that a dialect may lack.
Sql in_dialect(std::string_view pattern, std::initializer_list<Sql> arguments);

/// SPARQL's three truth values. Each condition is true just where the outcome is that one, and false or NULL elsewhere,
/// so where neither is true there is an error.
struct Truth {
  Sql holds = Sql::kFalse;
  Sql fails = Sql::kFalse;
  bool never_errs = false;  // False where unknown.

  static Truth always(bool outcome) { return outcome ? Truth{Sql::kTrue, Sql::kFalse, true} : !always(true); }
  /// Never an error.
  static Truth of(const Sql& condition);
  static Truth not_null(const Sql& value);

  Truth operator!() const { return {fails, holds, never_errs}; }
  /// An error wherever `condition` is not true.
  Truth where(const Sql& condition) const {
    return {all_of({holds, condition}), all_of({fails, condition}), never_errs && condition.is_true()};
  }
};

Truth conjunction(const std::vector<Truth>& truths);
Truth disjunction(const std::vector<Truth>& truths);
/// For cases of which at most one is no error in any row.
Truth whichever(const std::vector<Truth>& cases);

/// The value of one column of a template.
struct Part {
  Sql sql;
  Column type;
  /// Whether it is NULL when an outer join finds no row of its table.
  bool is_column = false;

  /// Whether = takes two of its spellings, 0 and -0, for one, under any collation.
  bool is_floating() const { return type.type == ValueType::Real || type.type == ValueType::Double; }
};

/// One way in which a term is made. Where it is not present, all its parts are NULL.
struct Variant {
  std::shared_ptr<const TermTemplate> form;
  std::vector<Part> parts;
  Truth present = Truth::always(true);

  bool is_constant() const { return form->is_constant(); }
  bool is_nullable() const { return !present.holds.is_true(); }
};

/// An xsd:integer or xsd:decimal, or an error, which is NULL or one of its type's extremes.
struct ExactNumber {
  Part value;
  Truth is_decimal;
  bool nullable = false;
};

/// A term, or nothing. At most one of its variants is present in a row.
struct SqlTerm {
  std::vector<Variant> variants;
  /// Whether one always is.
  bool certain = false;
  /// If it is sure to be a number or nothing, perhaps a cheaper way to say the same.
  std::optional<ExactNumber> number;

  static SqlTerm of(Variant variant);
  static SqlTerm constant(rdf::Term term);
  /// An Integer, Decimal or Text with its natural datatype, unless another is given.
  static SqlTerm computed(Part value, bool nullable, std::string_view datatype = {});

  /// A value that only weft can read.
  static SqlTerm opaque(TermTemplate::Reading reading, std::vector<Part> parts);

  Truth bound() const;
  bool is_small() const;
};

/// The type of a computed Integer, Decimal or Text.
Column computed_type(ValueType type);

/// Unbound except where `condition`, which is never an error, holds.
SqlTerm guarded(SqlTerm term, const Truth& condition);
/// The first that is bound.
SqlTerm coalesce(const SqlTerm& first, const SqlTerm& second);

/// Whether one set of columns can hold either.
bool have_one_shape(const Variant& a, const Variant& b);
/// Makes the types of `variant` fit the values of `other` too, which has its shape.
void widen(Variant& variant, const Variant& other);

}  // namespace weft::federation::sql
