#include "federation/sql/translation/relation.h"

#include "federation/sql/translation/term_identity.h"

namespace weft::federation::sql {
namespace {

/// SQLite joins no more than 64 tables, those inside views included.
constexpr size_t kMaxItems = 24;
constexpr size_t kMaxColumns = 1000;
constexpr size_t kMaxNameBytes = 24;

/// Never a keyword, and of one case.
std::string column_name(const rdf::Variable& variable, size_t number) {
  std::string name;
  for (const char c : variable.substr(0, kMaxNameBytes)) {
    if ((c | 32) >= 'a' && (c | 32) <= 'z') name += static_cast<char>(c | 32);
  }
  return (name.empty() ? "c" : name) + "_" + std::to_string(number);
}

Sql null_like(const Part& part, const Dialect& dialect) {
  return compose(dialect.typed_null, {std::string(part.type.parameter_type)});
}

/// The variants that a variable has in any operand of a union, and for each operand, their values there.
class UnitedTerm {
 public:
  UnitedTerm(const std::vector<Relation>& relations, const rdf::Variable& variable) {
    for (const Relation& relation : relations) {
      const auto bound = relation.bindings.find(variable);
      terms_.push_back(bound != relation.bindings.end() ? bound->second : SqlTerm());
      for (const Variant& variant : terms_.back().variants) add_shape(variant);
    }
    shapes_.certain = std::ranges::all_of(terms_, &SqlTerm::certain);
  }

  /// With the same variants for every operand.
  SqlTerm in_operand(size_t operand, const Dialect& dialect) const {
    SqlTerm term = shapes_;
    for (Variant& shape : term.variants) {
      std::vector<Variant> own = terms_[operand].variants;
      std::erase_if(own, [&](const Variant& variant) { return !have_one_shape(shape, variant); });
      for (size_t i = 0; i < shape.parts.size(); ++i) {
        std::vector<Sql> values(own.size());
        std::ranges::transform(own, values.begin(), [&](const Variant& variant) { return variant.parts[i].sql; });
        shape.parts[i].sql = own.empty() ? null_like(shape.parts[i], dialect) : coalesce(values);
      }
      shape.present = SqlTerm{own}.bound();
    }
    return term;
  }

 private:
  void add_shape(const Variant& variant) {
    const auto same = [&](const Variant& shape) { return have_one_shape(shape, variant); };
    if (const auto shape = std::ranges::find_if(shapes_.variants, same); shape != shapes_.variants.end()) {
      widen(*shape, variant);
    } else {
      shapes_.variants.push_back(variant);
    }
  }

  std::vector<SqlTerm> terms_;
  SqlTerm shapes_;
};

}  // namespace

TableSet Relation::declared() const {
  TableSet all;
  for (const FromItem& item : from) all |= item.declares;
  return all;
}

void Relation::filter(const Sql& condition) {
  if (!condition.is_true() && std::ranges::find(conditions, condition) == conditions.end()) {
    conditions.push_back(condition);
  }
}

void Relation::keep_variables(const sparql::VariableSet& variables) {
  std::erase_if(bindings, [&](const auto& binding) { return !variables.contains(binding.first); });
  known.keep_variables(variables);
}

Sql Relation::joined_items(std::vector<Sql>& rest) const {
  require(declared().count() <= kMaxItems);
  rest = conditions;
  Sql sql;
  TableSet seen;
  for (const FromItem& item : from) {
    seen |= item.declares;
    if (sql.empty()) {
      sql = item.sql;
    } else if (item.on) {
      sql += compose("\nLEFT JOIN {} ON {}", {item.sql, *item.on});
    } else {
      const auto joins_it = std::ranges::stable_partition(rest, [&](const Sql& condition) {
        const TableSet& read = condition.tables;
        return (read & item.declares).none() || read == item.declares || (read & ~seen).any();
      });
      // CROSS JOIN would fix SQLite's join order.
      sql += compose("\nJOIN {} ON {}", {item.sql, all_of({joins_it.begin(), joins_it.end()})});
      rest.erase(joins_it.begin(), joins_it.end());
    }
  }
  return sql;
}

Sql Relation::select(const std::vector<Sql>& columns, bool distinct) const {
  require(columns.size() <= kMaxColumns);
  Sql sql = compose(distinct ? "SELECT DISTINCT {}" : "SELECT {}", {columns.empty() ? "1" : listed(columns)});
  std::vector<Sql> rest;
  if (const Sql items = joined_items(rest); !items.empty()) sql += compose("\nFROM {}", {items});
  if (!rest.empty()) sql += compose("\nWHERE {}", {all_of(rest)});
  sql.tables &= ~declared();
  return sql;
}

Sql Aliases::next(std::string_view table_name) {
  Sql alias = names_.next(table_name) + suffix_;
  require(count_ < alias.tables.size());
  alias.tables.set(count_++);
  return alias;
}

void Subquery::add(const rdf::Variable& variable, const SqlTerm& term) {
  SqlTerm outside{term.variants, term.certain};
  const bool always_present = term.certain && term.variants.size() == 1;
  for (Variant& variant : outside.variants) {
    for (Part& part : variant.parts) {
      part = {add_column(variable, part.sql), part.type, true};
      part.type.indexed = false;
    }
    if (always_present) {
      variant.present = Truth::always(true);
      if (!variant.parts.empty()) witness_ = variant.parts[0].sql;
    } else {
      const bool marked = variant.parts.empty();
      variant.present =
          Truth::not_null(marked ? add_column(variable, when(variant.present.holds, "1")) : variant.parts[0].sql);
    }
  }
  if (!outside.variants.empty()) bindings_[variable] = std::move(outside);
}

void Subquery::add_key(const rdf::Variable& variable, const SqlTerm& term, const Dialect& dialect) {
  const SqlTerm key = as_key(term, dialect);
  add(variable, key);
  for (const Variant& variant : key.variants) {
    for (const Part& part : variant.parts) {
      if (part.is_floating()) add_column(variable, identity_of(part, dialect));
    }
  }
}

void Subquery::ensure_witness(const Sql& never_null) {
  if (witness_.empty()) witness_ = add_column("one", never_null);
}

Sql Subquery::add_column(const rdf::Variable& variable, const Sql& value) {
  const std::string name = column_name(variable, columns_.size() + 1);
  columns_.push_back(compose("{} AS {}", {value, name}));
  return compose("{}.{}", {alias_, name});
}

Relation Subquery::relation(const Sql& query, double rows) const {
  require(query.is_small());
  return named(compose("({})", {query.indented()}), rows);
}

Relation Subquery::named(const Sql& table, double rows) const {
  return {.from = {{compose("{} {}", {table, alias_}), alias_.tables, witness_}},
          .bindings = bindings_,
          .known = KnownRows::incomplete(),
          .rows = rows};
}

Relation unite(std::vector<Relation> relations, const sparql::VariableSet& variables, Aliases& aliases,
               const Dialect& dialect) {
  std::erase_if(relations, std::mem_fn(&Relation::is_empty));
  if (relations.size() <= 1) return relations.empty() ? Relation::none() : std::move(relations[0]);
  std::vector<Subquery> operands(relations.size(), Subquery(aliases));
  for (const rdf::Variable& variable : variables) {
    const UnitedTerm term(relations, variable);
    for (size_t i = 0; i < operands.size(); ++i) operands[i].add(variable, term.in_operand(i, dialect));
  }
  std::vector<Sql> selects;
  double rows = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    operands[i].ensure_witness();
    selects.push_back(relations[i].select(operands[i].columns()));
    rows += relations[i].rows;
  }
  return operands[0].relation(listed(selects, "\nUNION ALL\n"), rows);
}

Relation distinct(Relation relation, const sparql::VariableSet& variables, Aliases& aliases, const Dialect& dialect) {
  relation.keep_variables(variables);
  if (relation.is_empty() || relation.known.rows_differ()) return relation;
  Subquery subquery(aliases);
  for (const auto& [variable, term] : relation.bindings) subquery.add_key(variable, term, dialect);
  subquery.ensure_witness();
  return subquery.relation(relation.select(subquery.columns(), true), relation.rows);
}

}  // namespace weft::federation::sql
