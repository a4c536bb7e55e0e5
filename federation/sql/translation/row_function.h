#pragma once

#include "federation/sql/translation/expression_translator.h"
#include "federation/sql/translation/row_layout.h"
#include "sparql/evaluator.h"

/// For a database that runs in weft's process: SQL that has weft's evaluator do what the database cannot do exactly.
/// Each function throws Untranslatable for any other dialect.
namespace weft::federation::sql {

/// These take a RowFunction and the columns of its layout. They give a packed term, a truth value, and a packed term
/// for a group; NULL is an error.
inline constexpr const char* kValueFunction = "sparql_value";
inline constexpr const char* kTruthFunction = "sparql_test";
inline constexpr const char* kAggregateFunction = "sparql_aggregate";

/// Safe from many threads.
struct RowFunction {
  RowLayout layout;
  sparql::Evaluator evaluator;
  sparql::Aggregate aggregate;  // For kAggregateFunction.
};

SqlTerm value_in_weft(const sparql::ExprPtr& expr, const Bindings& bindings, const Dialect& dialect);
Truth truth_in_weft(const sparql::ExprPtr& expr, const Bindings& bindings, const Dialect& dialect);
SqlTerm aggregate_in_weft(const sparql::Aggregate& aggregate, const Bindings& bindings, const Dialect& dialect);

/// The term as one packed value, under kTermCollation or kOrderCollation.
SqlTerm packed(const SqlTerm& term, const char* collation, const Dialect& dialect);

/// What `in_sql` gives, or else what `in_weft` does.
template <class InSql, class InWeft>
auto in_sql_or_weft(const Dialect& dialect, const InSql& in_sql, const InWeft& in_weft) {
  if (!dialect.calls_weft) return in_sql();
  try {
    return in_sql();
  } catch (const Untranslatable&) {
    return in_weft();
  }
}

}  // namespace weft::federation::sql
