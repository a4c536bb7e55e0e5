#pragma once

#include "federation/sql/translation/sql_term.h"
#include "sparql/algebra.h"

/// Arithmetic on integers and decimals that never wraps, rounds or fails the statement.
namespace weft::federation::sql {

/// An error where the term is no number. Refuses a term that may be a float or a double.
ExactNumber exact_number(const SqlTerm& term, const Dialect& dialect);
SqlTerm term_of(const ExactNumber& number);

/// `function` is Add, Subtract, Multiply, Divide, UnaryMinus, Abs, Ceil, Floor or Round.
SqlTerm calculate(sparql::Function function, const std::vector<SqlTerm>& arguments, const Dialect& dialect);
/// If `quotient` is one that weft has to work out: two numbers that compare as it and `other` do.
std::optional<std::pair<SqlTerm, SqlTerm>> without_quotient(const SqlTerm& quotient, const SqlTerm& other,
                                                            const Dialect& dialect);

/// IF, for two terms that are sure to be numbers or nothing. Nothing for any others.
std::optional<ExactNumber> choose_number(const Truth& condition, const SqlTerm& a, const SqlTerm& b,
                                         const Dialect& dialect);

/// SUM or AVG over a group, which `may_be_empty`.
SqlTerm add_up(const sparql::Aggregate& aggregate, const SqlTerm& argument, bool may_be_empty, const Dialect& dialect);

}  // namespace weft::federation::sql
