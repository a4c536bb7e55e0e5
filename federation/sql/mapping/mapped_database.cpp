#include "federation/sql/mapping/mapped_database.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "federation/sql/mapping/direct_mapping.h"
#include "federation/sql/mapping/foreign_keys.h"
#include "federation/sql/mapping/mapping_checks.h"
#include "federation/sql/mapping/viewed_rules.h"
#include "federation/sql/spelling.h"
#include "federation/suggestion.h"
#include "rdf/iri.h"

namespace weft::federation::sql {
namespace {

constexpr const char* kDirectMapping = "the Direct Mapping";
constexpr const char* kDirectMappingBase = "http://localhost/";

[[noreturn]] void fail(const Origin& origin, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", origin, cause));
}

std::string as_written(const Identifier& name) { return name.delimited ? quote(name.text, '"') : name.text; }

std::string as_written(const LogicalTable& table) {
  std::string text;
  for (const Identifier& part : table.name) text += (text.empty() ? "" : ".") + as_written(part);
  return table.name.empty() ? as_subquery(table.query) : text;
}

/// The term of a template that has no columns.
rdf::OwnedTerm fixed_term(const TermTemplate& form) {
  rdf::Arena arena;
  const std::string& text = form.texts[0];
  if (form.kind == TermKind::Iri) return rdf::OwnedTerm::iri(text);
  if (form.kind == TermKind::Blank) return rdf::OwnedTerm(arena.blank(form.blank_scope, text));
  return rdf::OwnedTerm(form.language.empty() ? arena.literal(text, form.datatype)
                                              : arena.lang_string(text, form.language));
}

/// Where the database has no address for a row, its place in the order of all its values tells it from the others.
void number_rows(Table& table, const Dialect& dialect) {
  constexpr const char* kNumber = "weft_row";
  std::vector<Sql> columns;
  std::vector<Sql> order;
  for (const Column& column : table.columns) {
    const bool needs_exact = column.type == ValueType::Text && !dialect.exact_text.empty();
    columns.emplace_back("t." + column.sql);
    const std::string_view usual = needs_exact ? dialect.exact_text : "{}";
    order.push_back(compose(column.numbered_by.empty() ? usual : column.numbered_by, {columns.back()}));
  }
  const std::string number = quote(kNumber, '"');
  table.sql = compose("(SELECT {}, ROW_NUMBER() OVER (ORDER BY {}) AS {} FROM {} t)",
                      {listed(columns), listed(order), number, table.sql})
                  .display();
  table.keys.push_back({table.columns.size()});
  table.columns.push_back({.name = kNumber,
                           .sql = number,
                           .type = ValueType::Integer,
                           .parameter_type = "bigint",
                           .nullable = false,
                           .hidden = true});
}

std::string schema_version(Connection& connection, const std::optional<Mapping>& mapping) {
  std::set<std::string> mapped;
  for (size_t i = 0; mapping && i < mapping->size(); ++i) mapped.insert(as_written((*mapping)[i].table));
  return connection.schema_version({mapped.begin(), mapped.end()});
}

class Binder {
 public:
  Binder(Connection& connection, const Dialect& dialect, const SourceConfig& config, MappedDatabase& database)
      : connection_(connection), dialect_(dialect), config_(config), database_(database) {}

  Mapping make_direct_mapping() {
    if (config_.base.find('#') != std::string::npos) {
      fail(kDirectMapping, "the base must hold no '#', since one goes before each column's name; end it with '/'");
    }
    const size_t host = config_.base.find("://");
    if (host != std::string::npos && config_.base.find('/', host + 3) == std::string::npos) {
      fail(kDirectMapping, "the names of tables would run into the base's host; end it with '/'");
    }
    std::vector<const Table*> tables;
    for (const std::string& name : connection_.table_names()) {
      Table& rows = table({.origin = kDirectMapping, .name = {{name, true}}});
      if (rows.primary_key.empty() && std::ranges::none_of(rows.columns, &Column::hidden)) number_rows(rows, dialect_);
      tables.push_back(&rows);
    }
    return direct_mapping(tables, config_.base.empty() ? kDirectMappingBase : config_.base);
  }

  void bind(const Mapping& mapping) {
    database_.default_graph =
        &database_.templates.emplace_back(TermTemplate{.constant = rdf::OwnedTerm::iri(kDefaultGraph)});
    declare_keys(mapping);
    for (const TriplesMap& map : mapping) {
      const Table& rows = table(map.table);
      const Rule start{.tables = {&rows}, .subject = {bind(map.subject, rows)}};
      for (const PredicateObjectMap& property : map.properties) {
        for (const TermMap& object : property.objects) {
          Rule rule = start;
          rule.object = {bind(object, rows)};
          add_rules(rule, property);
        }
        for (const Reference& reference : property.references)
          add_rules(refer(start, reference, mapping[reference.parent]), property);
      }
    }
  }

 private:
  Rule refer(Rule rule, const Reference& reference, const TriplesMap& parent) {
    const Table& parent_rows = table(parent.table);
    if (!reference.conditions.empty()) {
      rule.tables.push_back(&parent_rows);
    } else if (&parent_rows != rule.tables[0]) {
      fail(rule.subject->origin, "a parent triples map reads another table, so rr:joinCondition is needed");
    }
    for (const JoinCondition& condition : reference.conditions) {
      rule.joins.emplace_back(ColumnRef{0, column(*rule.tables[0], condition.child, condition.origin)},
                              ColumnRef{1, column(parent_rows, condition.parent, condition.origin)});
    }
    rule.object = {bind(parent.subject, parent_rows), rule.tables.size() - 1};
    if (std::optional<TermTemplate> own = object_without_join(rule)) {
      rule.object = {&database_.templates.emplace_back(std::move(*own))};
      rule.tables.pop_back();
      rule.joins.clear();
    }
    // A foreign key compares in its parent's collation.
    if (dialect_.collates_by_left_side && !database_.direct_mapping.empty()) {
      for (ColumnPair& join : rule.joins) std::swap(join.first, join.second);
    }
    return rule;
  }

  std::vector<std::string_view> names_in(const Mapping& mapping) {
    std::set<std::string_view> names;
    for (const TriplesMap& map : mapping) names.insert({map.table.map_name, table(map.table).name});
    names.erase("");
    return {names.begin(), names.end()};
  }

  void declare_keys(const Mapping& mapping) {
    for (const auto& [name, keys] : config_.keys) {
      const Origin origin = fmt::format("{}: the keys of '{}'", config_.declared_at, name);
      const auto map = std::ranges::find_if(mapping, [&, &name = name](const TriplesMap& one) {
        return !name.empty() &&
               (one.table.map_name == name || table(one.table).name == name || as_written(one.table) == name);
      });
      if (map == mapping.end()) fail(origin, unknown_name("table, view or triples map", name, names_in(mapping)));
      Table& rows = table(map->table);
      for (const std::vector<std::string>& columns : keys) {
        Table::Key& key = rows.keys.emplace_back();
        for (const std::string& written : columns) {
          const bool is_exact = rows.column_named(written) < rows.columns.size();
          key.push_back(column(rows, {written, is_exact}, origin) - rows.columns.data());
        }
      }
    }
  }

  void add_rules(Rule rule, const PredicateObjectMap& property) {
    std::vector<const TermTemplate*> graphs;
    graphs.reserve(property.graphs.size());
    for (const TermMap& graph : property.graphs) graphs.push_back(bind(graph, *rule.tables[0]));
    if (property.graphs.empty()) graphs.push_back(database_.default_graph);
    for (const TermMap& predicate : property.predicates) {
      rule.predicate = {bind(predicate, *rule.tables[0])};
      for (const TermTemplate* graph : graphs) {
        rule.graph = {graph};
        database_.rules.push_back(rule);
      }
    }
  }

  /// One object for each table, however its name is spelled, so that self-joins are seen.
  Table& table(const LogicalTable& logical) {
    Table*& known = tables_[as_written(logical)];
    if (known != nullptr) return *known;
    Table described = describe(logical);
    const auto same = std::ranges::find(database_.tables, described.sql, &Table::sql);
    known = same != database_.tables.end() ? &*same : &database_.tables.emplace_back(std::move(described));
    return *known;
  }

  Table describe(const LogicalTable& logical) {
    std::optional<Table> described;
    try {
      described =
          logical.name.empty() ? connection_.describe_query(logical.query) : connection_.describe_table(logical.name);
    } catch (const DatabaseError& error) {
      if (error.cause() != DatabaseError::Cause::Statement) throw;
      fail(logical.origin, fmt::format("the database {}", error.what()));
    }
    if (!described) fail(logical.origin, "the database has no table or view " + as_written(logical));
    std::set<std::string_view> names;
    for (const Column& column : described->columns) {
      if (!names.insert(column.name).second) fail(logical.origin, "the query has two columns named " + column.sql);
    }
    return std::move(*described);
  }

  /// A regular identifier stands for a name in the one case that the database folds to. The names of a query's
  /// columns are commonly written without their quotes, so there it stands for a name in any case.
  const Column* column(const Table& rows, const Identifier& name, const Origin& origin) const {
    const std::string lowered = lower_case(name.text);
    const bool any_case = dialect_.names_ignore_case || (!name.delimited && rows.name.empty());
    const Column* found = nullptr;
    std::string others;
    for (const Column& column : rows.columns) {
      if (column.name == (name.delimited || any_case ? name.text : lowered)) return &column;
      const bool upper_case = std::ranges::none_of(column.name, [](char c) { return c >= 'a' && c <= 'z'; });
      if (lower_case(column.name) == lowered && (any_case || (!name.delimited && upper_case))) found = &column;
      if (!column.hidden) others += (others.empty() ? "" : ", ") + column.sql;
    }
    if (found != nullptr) return found;
    fail(origin, fmt::format("{} has no column {}; it has {}", rows.name.empty() ? "the query" : rows.sql,
                             as_written(name), others));
  }

  const TermTemplate* bind(const TermMap& map, const Table& rows) {
    TermTemplate& form = database_.templates.emplace_back(
        TermTemplate{.origin = map.origin, .kind = map.kind, .constant = map.constant});
    if (map.constant->is_bound()) return &form;
    form.texts = map.texts;
    for (const Identifier& name : map.columns) form.columns.push_back(column(rows, name, map.origin));
    form.blank_scope = config_.blank_scope;
    form.language = map.language;
    form.datatype = map.datatype;
    if (map.kind == TermKind::Literal && map.language.empty() && map.datatype.empty()) {
      form.datatype = natural_datatype(map.is_template ? ValueType::Text : form.columns[0]->type);
    }
    form.checks_literal =
        !map.datatype.empty() && (map.is_template || map.datatype != natural_datatype(form.columns[0]->type));
    form.iri_safe = map.kind == TermKind::Iri && map.is_template;
    if (map.kind == TermKind::Iri) settle_base(form);
    if (form.is_constant()) form.constant = fixed_term(form);
    return &form;
  }

  /// Where it can, decides now whether the base IRI goes first. An IRI-safe value holds no colon.
  void settle_base(TermTemplate& form) const {
    if (rdf::is_absolute_iri(form.texts[0])) return;
    const auto has_colon = [](const std::string& text) { return text.find(':') != std::string::npos; };
    if (!form.iri_safe || std::any_of(form.texts.begin() + 1, form.texts.end(), has_colon)) {
      form.checks_iri = true;
      form.base = config_.base;
    } else if (config_.base.empty()) {
      fail(form.origin, "the template makes relative IRIs; begin it with a scheme, or give the source a 'base'");
    } else {
      form.texts[0].insert(0, config_.base);
    }
  }

  Connection& connection_;
  const Dialect& dialect_;
  const SourceConfig& config_;
  MappedDatabase& database_;
  std::map<std::string, Table*> tables_;
};

}  // namespace

bool MappedDatabase::has_narrow_encoding() const {
  return std::ranges::any_of(
      tables, [](const Table& table) { return std::ranges::any_of(table.columns, &Column::narrow_encoding); });
}

std::shared_ptr<const MappedDatabase> map_database(Connection& connection, const Dialect& dialect,
                                                   const GivenMapping& given, const SourceConfig& config) {
  const auto database = std::make_shared<MappedDatabase>();
  database->schema_version = schema_version(connection, given.mapping);
  database->union_default_graph = config.union_default_graph;
  Binder binder(connection, dialect, config, *database);
  if (!given.mapping) database->direct_mapping = binder.make_direct_mapping();
  binder.bind(given.mapping ? *given.mapping : database->direct_mapping);
  if (given.view) apply_view(*given.view, *database);
  check_primary_keys(*database, connection);
  return database;
}

bool has_same_schema(const MappedDatabase& database, Connection& connection, const std::optional<Mapping>& mapping) {
  return !database.schema_version.empty() && database.schema_version == schema_version(connection, mapping);
}

}  // namespace weft::federation::sql
