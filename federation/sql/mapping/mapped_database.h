#pragma once

#include <deque>

#include "federation/source.h"
#include "federation/sql/drivers/driver.h"
#include "federation/sql/mapping/term_template.h"

namespace weft::federation::sql {

/// How the catalog maps a database.
struct GivenMapping {
  std::optional<Mapping> mapping;  // Nothing for the Direct Mapping.
  /// Null, or one that `folds_into` the mapping.
  std::shared_ptr<const view::View> view;
};

/// One way in which rows give quads: one of each, for each row of its tables' join that has no NULL in a term.
struct Rule {
  /// The triples map's table, and for a reference with join conditions, then its parent's.
  std::vector<const Table*> tables;
  std::vector<ColumnPair> joins;
  SymbolicTerm subject, predicate, object, graph;  // The default graph is named kDefaultGraph.
  /// Further terms that must have no NULL: those of the triple from which this one follows.
  std::vector<SymbolicTerm> premises;
};

/// A mapping, bound to the schema that the database had at one moment. Immutable.
struct MappedDatabase {
  std::string schema_version;
  std::deque<Table> tables;
  std::deque<TermTemplate> templates;
  std::vector<Rule> rules;
  const TermTemplate* default_graph = nullptr;
  Mapping direct_mapping;  // Empty unless the rules come from it.
  bool union_default_graph = false;

  bool has_narrow_encoding() const;
};

/// Reads the schema, and so blocks. Throws InputError for a table, a
/// column or a query that the database does not know.
std::shared_ptr<const MappedDatabase> map_database(Connection& connection, const Dialect& dialect,
                                                   const GivenMapping& given, const SourceConfig& config);

/// Whether the schema is sure to be as it was when the database was mapped. Blocks.
bool has_same_schema(const MappedDatabase& database, Connection& connection, const std::optional<Mapping>& mapping);

}  // namespace weft::federation::sql
