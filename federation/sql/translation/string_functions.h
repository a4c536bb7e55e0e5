#pragma once

#include "federation/sql/translation/sql_term.h"
#include "sparql/algebra.h"
#include "sparql/expression.h"

/// SPARQL's functions on strings (section 17.4.3), by code points.
namespace weft::federation::sql {

/// `function` is Contains, StrStarts, StrEnds or Regex.
Truth search_text(sparql::Function function, const std::vector<SqlTerm>& arguments, const Dialect& dialect);
/// `function` is Str, StrLen, SubStr, StrBefore, StrAfter or Concat.
SqlTerm text_function(sparql::Function function, const std::vector<SqlTerm>& arguments, const Dialect& dialect);

SqlTerm concatenate_group(const sparql::Aggregate& aggregate, const SqlTerm& argument, const Dialect& dialect);

}  // namespace weft::federation::sql
