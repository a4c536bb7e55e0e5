#pragma once

#include <functional>
#include <map>

#include "federation/sql/translation/sql_term.h"
#include "sparql/algebra.h"

namespace weft::federation::sql {

/// A variable that is missing is never bound.
using Bindings = std::map<rdf::Variable, SqlTerm>;

/// Turns expressions into SQL over some bindings. Throws Untranslatable.
class ExpressionTranslator {
 public:
  using ExistsTranslator = std::function<Truth(const sparql::PatternPtr&)>;

  ExpressionTranslator(const Bindings& bindings, const Dialect& dialect, ExistsTranslator exists)
      : bindings_(bindings), dialect_(dialect), exists_(std::move(exists)) {}

  /// The effective boolean value.
  Truth truth(const sparql::ExprPtr& expr) const;
  /// Conditions that all hold just where the expression is true.
  std::vector<Sql> conditions(const sparql::ExprPtr& expr) const;
  /// Unbound where the expression is an error.
  SqlTerm term(const sparql::ExprPtr& expr) const;

 private:
  Truth truth_in_sql(const sparql::ExprPtr& expr) const;
  SqlTerm term_in_sql(const sparql::ExprPtr& expr) const;
  /// Nothing unless the expression is an EXISTS, or calls a function that gives a boolean.
  std::optional<Truth> test(const sparql::Expr& expr) const;
  std::optional<Truth> test(const sparql::Call& call) const;
  Truth compare_sides(sparql::Function function, sparql::ExprPtr a, sparql::ExprPtr b) const;
  Truth is_in(const sparql::Call& call) const;
  SqlTerm value(const sparql::Call& call) const;
  SqlTerm choose(const sparql::Call& call) const;
  std::vector<SqlTerm> terms(const sparql::Call& call) const;

  const Bindings& bindings_;
  const Dialect& dialect_;
  ExistsTranslator exists_;
};

}  // namespace weft::federation::sql
