#include "federation/sql/mapping/foreign_keys.h"

namespace weft::federation::sql {
namespace {

/// A column of a child, and the one of its parent that it equals.
struct Link {
  const Column *child, *parent;
  friend bool operator==(const Link&, const Link&) = default;
};
using Links = std::vector<Link>;

/// The enforced keys from one table to another.
std::vector<Links> keys_between(const Table& child, const Table& parent) {
  std::vector<Links> keys;
  for (const ForeignKey& key : child.foreign_keys) {
    // Only a table on the search path has a name without a schema.
    if (!key.enforced || (parent.sql != key.parent_table && parent.sql != quote(key.parent_table, '"'))) continue;
    Links links;
    for (size_t i = 0; i < key.parent_columns.size(); ++i) {
      const size_t from = child.column_named(key.columns[i]);
      const size_t to = parent.column_named(key.parent_columns[i]);
      if (from < child.columns.size() && to < parent.columns.size())
        links.push_back({&child.columns[from], &parent.columns[to]});
    }
    if (links.size() == key.columns.size()) keys.push_back(std::move(links));
  }
  return keys;
}

/// The same term from the columns at the other end of the key, if those are spelled alike.
std::optional<TermTemplate> moved(TermTemplate form, const Links& key, const Column* Link::*from,
                                  const Column* Link::*to) {
  for (const Column*& column : form.columns) {
    const auto link = std::ranges::find(key, column, from);
    if (link == key.end() || link->child->type != link->parent->type || !link->child->read_as.empty() ||
        !link->parent->read_as.empty() || equality_between(*link->child, *link->parent) != Equality::Exact) {
      return std::nullopt;
    }
    column = (*link).*to;
  }
  return form;
}

/// Whether each row that gives the term has a parent, which one with a NULL in the key has not.
bool has_parent(const TermTemplate& of_child, const Links& key) {
  return std::ranges::all_of(key, [&](const Link& link) {
    return !link.child->nullable || std::ranges::count(of_child.columns, link.child) != 0;
  });
}

}  // namespace

std::optional<TermTemplate> object_without_join(const Rule& rule) {
  Links joins;
  for (const auto& [child, parent] : rule.joins) joins.push_back({child.column, parent.column});
  const auto is_followed = [&](const Links& key) { return std::ranges::is_permutation(key, joins); };
  if (std::ranges::none_of(keys_between(*rule.tables.front(), *rule.tables.back()), is_followed)) return std::nullopt;
  std::optional<TermTemplate> own = moved(*rule.object.form, joins, &Link::parent, &Link::child);
  return own && has_parent(*own, joins) ? own : std::nullopt;
}

std::vector<RowTerm> in_parent_rows(const Table& child, const TermTemplate& form, const std::deque<Table>& tables) {
  std::vector<RowTerm> terms;
  for (const Table& parent : tables) {
    for (const Links& key : keys_between(child, parent)) {
      std::optional<TermTemplate> same = moved(form, key, &Link::child, &Link::parent);
      if (same && has_parent(form, key)) terms.push_back({&parent, std::move(*same)});
    }
  }
  return terms;
}

}  // namespace weft::federation::sql
