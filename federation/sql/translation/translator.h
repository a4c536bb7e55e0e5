#pragma once

#include "federation/sql/mapping/mapped_database.h"
#include "federation/sql/translation/relation.h"

namespace weft::federation::sql {

/// What is asked of a pattern's translation.
struct Need {
  sparql::VariableSet variables;
  /// Whether it does not matter how often a solution comes.
  bool ignores_repeats = false;
  /// The rows that the solutions will be joined with, if any. Solutions that agree with none of them may be left out,
  /// and the translation may read their tables instead of joining those again.
  const Relation* partner = nullptr;

  Need with(const sparql::VariableSet& more) const { return {variables | more, ignores_repeats, partner}; }
  Need alone() const { return {variables, ignores_repeats}; }
};

/// Turns normalized algebra into one statement that has exactly its solutions. Throws Untranslatable.
class Translator {
 public:
  /// Without `unites_branches`, it refuses triple patterns that the mapping gives in several ways.
  Translator(const MappedDatabase& database, const Dialect& dialect, bool unites_branches)
      : database_(database),
        whole_dialect_(dialect),
        dialect_(dialect),
        aliases_(dialect),
        unites_branches_(unites_branches) {
    dialect_.calls_weft = false;
  }

  Relation translate(const sparql::PatternPtr& pattern, const Need& need);
  Relation distinct(Relation relation, const sparql::VariableSet& variables) {
    return sql::distinct(std::move(relation), variables, aliases_, dialect_);
  }

 private:
  // translate_triples.cpp
  Relation bgp(const sparql::Pattern& pattern, const Need& need);
  std::vector<Branch> branches_of(const sparql::Bgp& bgp) const;
  /// The solutions that `pattern` has through these of its branches.
  Relation united(const std::vector<Branch>& branches, const sparql::Pattern& pattern, const Need& need);
  Relation branch(const Branch& branch, const Relation* partner);
  Relation values(const rdf::Batch& rows, const Need& need);

  // translate_paths.cpp
  Relation path(const sparql::PathPattern& pattern);
  /// Each node that `first_steps` reach, or that further steps lead to from there, once.
  Relation closure(const Relation& first_steps, const sparql::PatternPtr& step);

  // translate_joins.cpp
  Relation join(const sparql::Join& join, const Need& need);
  Relation left_join(const sparql::LeftJoin& join, const Need& need);
  Relation minus(const sparql::Minus& minus, const Need& need);
  Truth exists(const sparql::PatternPtr& pattern, const Relation& outer);
  /// The rows of `right` that agree with a row of `left`, with the bindings of both. Its conditions read `left`.
  Relation matches(const Relation& left, Relation right) const;
  Truth has_rows(const Relation& matches, const Relation& outer) const;

  // translate_modifiers.cpp
  Relation group(const sparql::Group& group, const Need& need);
  Relation grouped(Relation input, const sparql::VariableSet& keys, const std::vector<sparql::Aggregate>& aggregates);
  SqlTerm aggregate(const sparql::Aggregate& aggregate, const Relation& input, bool may_be_empty);
  Relation slice(const sparql::Slice& slice, const Need& need);

  // translator.cpp
  Relation translate_node(const sparql::PatternPtr& pattern, const Need& need);
  ExpressionTranslator over(const Relation& relation);
  void filter(Relation& relation, const sparql::ExprPtr& condition);

  const MappedDatabase& database_;
  const Dialect& whole_dialect_;
  /// It calls weft for single rows only inside a join, which would else have to be split. Anywhere else, weft is
  /// several times as quick with a batch of rows.
  Dialect dialect_;
  Aliases aliases_;
  bool unites_branches_;
};

}  // namespace weft::federation::sql
