#pragma once

#include "federation/sql/translation/expression_translator.h"
#include "federation/sql/translation/known_rows.h"

namespace weft::federation::sql {

/// A table or a subquery after FROM, or several in brackets.
struct FromItem {
  Sql sql;
  TableSet declares;
  /// A column that is NULL in none of its rows.
  Sql witness;
  /// With this, it is the right side of a LEFT JOIN.
  std::optional<Sql> on;
  /// Whether a column is read that `SELECT *` would not show.
  bool reads_hidden_column = false;
};

/// A SELECT that is still open to more tables and conditions. Each of its rows is one solution.
struct Relation {
  std::vector<FromItem> from;
  std::vector<Sql> conditions;
  Bindings bindings;
  KnownRows known;
  /// Of its largest table; an estimate.
  double rows = 1;

  static Relation none() { return {.conditions = {Sql::kFalse}}; }
  bool is_empty() const { return std::ranges::any_of(conditions, &Sql::is_false); }
  TableSet declared() const;

  void filter(const Sql& condition);
  void keep_variables(const sparql::VariableSet& variables);

  /// The joined items. The conditions that do not go into an ON are added to `rest`.
  Sql joined_items(std::vector<Sql>& rest) const;
  Sql select(const std::vector<Sql>& columns, bool distinct = false) const;
};

/// Names and numbers the tables and subqueries of one statement.
class Aliases {
 public:
  explicit Aliases(const Dialect& dialect) : suffix_(dialect.correlates_freely ? "" : "_") {}

  /// An alias, whose `tables` holds its number.
  Sql next(std::string_view table_name);

 private:
  /// In a subquery, Trino would take an outer alias for a column of that name.
  const char* suffix_;
  AliasNames names_;
  size_t count_ = 0;
};

/// Makes a subquery whose columns give some terms, and the same terms over those columns.
class Subquery {
 public:
  explicit Subquery(Aliases& aliases) : alias_(aliases.next("s")) {}

  void add(const rdf::Variable& variable, const SqlTerm& term);
  /// The same, with columns that are equal just where the terms are.
  void add_key(const rdf::Variable& variable, const SqlTerm& term, const Dialect& dialect);
  /// Adds a column with `never_null` unless there is such a column already.
  void ensure_witness(const Sql& never_null = "1");
  const std::vector<Sql>& columns() const { return columns_; }
  /// `query` selects `columns()`.
  Relation relation(const Sql& query, double rows) const;
  /// The same, where `table` stands for such a query.
  Relation named(const Sql& table, double rows) const;

 private:
  Sql add_column(const rdf::Variable& variable, const Sql& value);

  Sql alias_;
  std::vector<Sql> columns_;
  Bindings bindings_;
  Sql witness_;
};

/// All the solutions of all of them, with their repeats.
Relation unite(std::vector<Relation> relations, const sparql::VariableSet& variables, Aliases& aliases,
               const Dialect& dialect);
/// Each solution once, and with only these variables.
Relation distinct(Relation relation, const sparql::VariableSet& variables, Aliases& aliases, const Dialect& dialect);

}  // namespace weft::federation::sql
