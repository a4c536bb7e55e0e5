#include "federation/sql/mapping/direct_mapping.h"

#include <functional>

#include "federation/sql/iri_safe.h"
#include "federation/sql/sql_text.h"
#include "rdf/vocabulary.h"

namespace weft::federation::sql {
namespace {

std::string encoded(std::string_view name) {
  std::string text;
  append_iri_safe(text, name);
  return text;
}

TermMap iri(std::string_view text) { return constant_map(rdf::Term::iri(text)); }

/// A foreign key may spell a name in another case, where the database ignores that.
template <class Items, class Name>
auto find_named(const Items& items, const std::string& name, const Name& name_of) {
  const auto exact = std::ranges::find(items, name, name_of);
  if (exact != items.end()) return exact;
  return std::ranges::find(items, lower_case(name),
                           [&](const auto& item) { return lower_case(std::invoke(name_of, item)); });
}

class TableMapper {
 public:
  TableMapper(const std::vector<const Table*>& tables, const Table& table, const std::string& base)
      : tables_(tables),
        table_(table),
        iri_(base + encoded(table.name)),
        origin_("the Direct Mapping of " + table.sql) {}

  TriplesMap map() const {
    TriplesMap map{.table = {.origin = origin_, .name = {{table_.name, true}}}, .subject = row_node()};
    map.properties.push_back({{iri(rdf::kRdfType)}, {iri(iri_)}});
    for (const Column& column : table_.columns) {
      if (column.hidden) continue;
      const TermMap value{
          .origin = origin_, .kind = TermKind::Literal, .texts = {"", ""}, .columns = {{column.name, true}}};
      map.properties.push_back({{iri(iri_ + "#" + encoded(column.name))}, {value}});
    }
    for (const ForeignKey& key : table_.foreign_keys) add_reference(key, map);
    return map;
  }

 private:
  TermMap row_node() const {
    const bool has_key = !table_.primary_key.empty();
    TermMap node{.origin = origin_, .kind = has_key ? TermKind::Iri : TermKind::Blank, .is_template = true};
    const auto add = [&](const Column& column) {
      const std::string before = !node.texts.empty() ? ";" : (has_key ? iri_ : encoded(table_.name)) + "/";
      node.texts.push_back(before + (has_key ? encoded(column.name) + "=" : ""));
      node.columns.push_back({column.name, true});
    };
    for (const size_t column : table_.primary_key) add(table_.columns[column]);
    for (const Column& column : table_.columns) {
      if (!has_key && column.hidden) add(column);
    }
    node.texts.emplace_back();
    return node;
  }

  void add_reference(const ForeignKey& key, TriplesMap& map) const {
    const auto parent = find_named(tables_, key.parent_table, &Table::name);
    if (parent == tables_.end()) return;
    std::vector<std::string> parent_columns = key.parent_columns;
    if (parent_columns.empty()) {
      for (const size_t column : (*parent)->primary_key) parent_columns.push_back((*parent)->columns[column].name);
    }
    // SQLite lets a key refer to what does not exist. It then refers to no row.
    const auto exists = [&](const std::string& name) {
      return find_named((*parent)->columns, name, &Column::name) != (*parent)->columns.end();
    };
    if (parent_columns.size() != key.columns.size() || !std::ranges::all_of(parent_columns, exists)) return;
    Reference reference{.parent = static_cast<size_t>(parent - tables_.begin())};
    std::string predicate = iri_ + "#ref-";
    for (size_t i = 0; i < key.columns.size(); ++i) {
      predicate += (i == 0 ? "" : ";") + encoded(key.columns[i]);
      reference.conditions.push_back({origin_, {key.columns[i], true}, {parent_columns[i], true}});
    }
    map.properties.push_back({.predicates = {iri(predicate)}, .references = {reference}});
  }

  const std::vector<const Table*>& tables_;
  const Table& table_;
  std::string iri_;
  Origin origin_;
};

}  // namespace

Mapping direct_mapping(const std::vector<const Table*>& tables, const std::string& base) {
  Mapping mapping;
  for (const Table* table : tables) mapping.push_back(TableMapper(tables, *table, base).map());
  return mapping;
}

}  // namespace weft::federation::sql
