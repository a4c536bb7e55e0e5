#include "federation/sql/translation/row_function.h"

#include <algorithm>

#include "federation/packed_term.h"
#include "sparql/accumulator.h"
#include "sparql/printer.h"
#include "sparql/traversal.h"

namespace weft::federation::sql {
namespace {

constexpr size_t kMaxArguments = 100;

/// Whether it depends on the time or the base of the query, which a source is not told.
bool reads_environment(const sparql::ExprPtr& expr) {
  const auto* call = expr->as<sparql::Call>();
  return (call != nullptr && (call->function == sparql::Function::Now || call->function == sparql::Function::Iri)) ||
         std::ranges::any_of(sparql::arguments(*expr), reads_environment);
}

Sql call(const char* name, const sparql::ExprPtr& expr, const sparql::Aggregate& aggregate, const Bindings& bindings,
         const Dialect& dialect) {
  require(dialect.calls_weft && expr->deterministic && !expr->has_exists && !reads_environment(expr));
  RowLayout layout;
  for (const auto& [variable, term] : bindings) {
    if (expr->variables.contains(variable)) layout.add(variable, term);
  }
  std::vector<Sql> arguments = layout.columns();
  require(arguments.size() <= kMaxArguments);
  const auto function = std::make_shared<RowFunction>(RowFunction{std::move(layout), {expr, {}}, aggregate});
  arguments.emplace(arguments.begin(), Parameter{sparql::to_sparql(expr), "text", function});
  return compose("{}({})", {name, listed(arguments)});
}

SqlTerm unpacked(const Sql& value) {
  return SqlTerm::opaque(TermTemplate::Reading::Packed, {{value, {.collation = kTermCollation}}});
}

Sql of_no_rows(const sparql::Aggregate& aggregate) {
  rdf::Arena arena;
  const rdf::Term term = sparql::make_accumulator(aggregate)->finish(1, arena).front();
  std::string text;
  append_packed(text, term);
  return term.is_bound() ? Sql(Parameter{text, "text"}) : "NULL";
}

}  // namespace

SqlTerm value_in_weft(const sparql::ExprPtr& expr, const Bindings& bindings, const Dialect& dialect) {
  return unpacked(call(kValueFunction, expr, {}, bindings, dialect));
}

Truth truth_in_weft(const sparql::ExprPtr& expr, const Bindings& bindings, const Dialect& dialect) {
  const Sql truth = call(kTruthFunction, expr, {}, bindings, dialect);
  return {truth, compose("NOT {}", {truth})};
}

SqlTerm aggregate_in_weft(const sparql::Aggregate& aggregate, const Bindings& bindings, const Dialect& dialect) {
  require(aggregate.argument != nullptr);
  const Sql value = call(kAggregateFunction, aggregate.argument, aggregate, bindings, dialect);
  return unpacked(compose("CASE WHEN count(*) = 0 THEN {} ELSE {} END", {of_no_rows(aggregate), value}));
}

SqlTerm packed(const SqlTerm& term, const char* collation, const Dialect& dialect) {
  const rdf::Variable name = "term";
  const bool is_packed = term.variants.size() == 1 && term.variants[0].form->reading == TermTemplate::Reading::Packed;
  const Sql value = is_packed ? term.variants[0].parts[0].sql
                              : call(kValueFunction, sparql::make_expr(name), {}, {{name, term}}, dialect);
  SqlTerm result = unpacked(compose("{} COLLATE {}", {value, collation}));
  result.certain = term.certain;
  return result;
}

}  // namespace weft::federation::sql
