#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>

#include "sparql/syntax/clauses.h"
#include "sparql/syntax/spellings.h"

namespace weft::sparql {

/// Writes algebra as one line of SPARQL.
class Writer {
 public:
  /// Whether a hidden variable can be a blank node shows only once all its uses are seen. So `write` runs a second
  /// time if it turns out that some need a name.
  static std::string text_of(const std::function<void(Writer&)>& write);

  void query(const Query& query);
  void group(const PatternPtr& pattern);
  void triple(const TriplePattern& triple);
  void expression(const Expr& expr, Precedence at_least = Precedence::Or);

 private:
  // write_variables.cpp
  void variable(const Variable& name);
  /// A variable that is used nowhere else.
  void spare_variable();
  /// A subject or an object.
  void node(const Slot& slot);
  void variable_or_iri(const Slot& slot);

  // write_patterns.cpp
  /// `condition` may be null. A Filter in `pattern` gets a group of its own, as it must after OPTIONAL.
  void filtered_group(const PatternPtr& pattern, const ExprPtr& condition);
  /// At the start of a group, where OPTIONAL, MINUS and BIND may apply to all that is before them.
  void leading(const PatternPtr& pattern);
  /// Anywhere in a group, to be joined with what is before it.
  void operand(const PatternPtr& pattern);
  void triples(std::span<const TriplePattern> list);
  void plain_triple(const TriplePattern& triple);
  void path_pattern(const PathPattern& pattern);
  void alternatives(const Union& all);
  void values(const rdf::Batch& rows);

  // write_expressions.cpp
  void call(const Call& call);
  void unary(const Call& call);
  void membership(const Call& call, std::string_view keyword);
  void list(std::span<const ExprPtr> items);
  void bracketed(const Expr& expr);
  void aggregate(const Aggregate& aggregate);
  void assignment(const Expr& value, const Variable& target);

  // write_query.cpp
  void select(const PatternPtr& pattern, const std::optional<Dataset>& dataset);
  void columns(const Clauses& clauses);
  void no_columns(const Clauses& clauses);
  void body(const Clauses& clauses, const std::optional<Dataset>& dataset);
  void group_by(const Clauses& clauses);
  void order_by(const Clauses& clauses);
  void inline_aggregates_of(const Group* group);

  std::string out_;
  /// The aggregates to write in the place of their results.
  std::map<Variable, const Aggregate*> inlined_;
  /// The hidden variables that need a name.
  std::set<Variable> named_;
  /// No variable of the query starts with more underscores than this, so a longer run makes a fresh name.
  size_t underscores_ = 0;
  size_t spare_count_ = 0;
  /// Numbers the basic graph pattern that is being written, and the one that each blank node is in.
  size_t block_ = 0;
  std::map<Variable, size_t> blank_blocks_;
};

}  // namespace weft::sparql
