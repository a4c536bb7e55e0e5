#pragma once

#include "federation/source.h"
#include "federation/sql/mapping/mapped_database.h"
#include "federation/sql/select.h"
#include "federation/sql/translation/relation.h"
#include "federation/sql/translation/row_layout.h"

namespace weft::federation::sql {

/// A request for a pattern that is more than a Bgp, as one SELECT.
class WholeQuery {
 public:
  /// The statement for some of the request's keys.
  struct Block {
    Statement statement;
    /// The rows of the keys that it is for, if it lets others pass too.
    std::optional<rdf::Selection> to_check;
  };

  /// Nothing if SQL cannot give exactly its solutions, or if the mediator is better at them.
  /// The database and the request must outlive it. `variables` include those of the request.
  static std::unique_ptr<WholeQuery> translate(const MappedDatabase& database, const Dialect& dialect,
                                               const Request& request, const sparql::VariableSet& variables);

  /// None if there can be no solution.
  std::vector<Block> blocks() const;
  rdf::Batch solutions(const RowBlock& rows) const { return layout_.solutions(rows); }
  /// Empty if there can be no solution.
  std::string display() const;

  WholeQuery(Relation relation, const Dialect& dialect, const Request& request);

 private:
  using KeyVariants = std::vector<const Variant*>;

  /// Each choice of one variant for each key variable. None if there are too many.
  std::vector<KeyVariants> key_variants() const;
  Sql key_condition(const KeyVariants& variants, const OneOf* listed) const;
  Sql select(const Sql& condition) const;

  Relation relation_;
  const Dialect& dialect_;
  const Request& request_;
  RowLayout layout_;
};

}  // namespace weft::federation::sql
