#pragma once

#include "federation/sql/translation/sql_term.h"
#include "rdf/batch.h"

/// When two terms are the same one: by spelling, whatever the database's collations say.
namespace weft::federation::sql {

/// The same value, such that `=` and DISTINCT go by its spelling.
Part exactly(Part part, const Dialect& dialect);
/// What is equal just where the value is spelled alike. Unlike `exactly`, it may be of another type.
Sql identity_of(const Part& part, const Dialect& dialect);

/// The text of an IRI or a literal, compared by code points for equality.
Sql text_of(const Variant& variant, const Dialect& dialect);
Sql text_value(std::string_view text);

/// An error where either is not present.
Truth same_term(const Variant& a, const Variant& b, const Dialect& dialect);
Truth same_term(const SqlTerm& a, const SqlTerm& b, const Dialect& dialect);
/// Whether the variants give one of the rows, which have a bound term for each.
Truth is_among(std::span<const Variant> variants, const rdf::Batch& rows, const Dialect& dialect);

/// The same term, such that equal terms have equal parts in one and the same variant: a key for DISTINCT and GROUP BY.
/// Only floating-point parts still need their `identity_of` beside them.
SqlTerm as_key(const SqlTerm& term, const Dialect& dialect);

}  // namespace weft::federation::sql
