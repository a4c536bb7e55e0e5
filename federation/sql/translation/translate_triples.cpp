// The leaves: triple patterns and VALUES.
#include "federation/sql/scans/overlap.h"
#include "federation/sql/scans/unfolding.h"
#include "federation/sql/scans/unique_keys.h"
#include "federation/sql/translation/term_identity.h"
#include "federation/sql/translation/translator.h"

namespace weft::federation::sql {
namespace {

constexpr size_t kMaxUnitedBranches = 64;
/// Each constant takes a column, so a longer table is better sent as keys.
constexpr size_t kMaxValuesRows = 16;

/// Whether the branch may give a solution that agrees with one of the partner's.
bool may_join(const Branch& branch, const Relation& partner) {
  return std::ranges::all_of(branch.bindings, [&](const auto& binding) {
    const auto other = partner.bindings.find(binding.first);
    return other == partner.bindings.end() || !other->second.certain ||
           std::ranges::any_of(other->second.variants, [&](const Variant& variant) {
             return may_be_equal(*variant.form, *binding.second.form);
           });
  });
}

/// Writes the demands of a branch as conditions, given the aliases of its tables.
class BranchWriter {
 public:
  BranchWriter(const Branch& branch, const std::vector<Sql>& aliases, const Dialect& dialect)
      : branch_(branch), aliases_(aliases), dialect_(dialect) {}

  void add_conditions(Relation& relation) const {
    std::vector<ColumnRef> compared;  // A NULL in these fails a condition already.
    const auto note = [&](SymbolicTerm term) {
      for (size_t i = 0; i < term->columns.size(); ++i) compared.push_back(term.column(i));
    };
    for (const auto& [child, parent] : branch_.joins) {
      relation.filter(equality(stored(child), *child.column, stored(parent), *parent.column));
    }
    for (const auto& [a, b] : branch_.equal_terms) {
      const Sql same = same_term(variant(a), variant(b), dialect_).holds;
      relation.filter(same);
      if (!same.is_true()) std::ranges::for_each(std::array{a, b}, note);
    }
    for (const Branch::Fixed& fixed : branch_.fixed_terms) {
      relation.filter(is(fixed.term, fixed.value.get()).holds);
      note(fixed.term);
    }
    for (const SymbolicTerm graph : branch_.named_graphs)
      relation.filter(is(graph, rdf::Term::iri(kDefaultGraph)).fails);
    for (const ColumnRef column : term_columns()) {
      if (column->nullable && std::ranges::count(compared, column) == 0) {
        relation.filter(Truth::not_null(as_tested(stored(column), *column.column)).holds);
      }
    }
  }

  FromItem item(size_t alias) const {
    FromItem item{compose("{} {}", {Sql::verbatim(branch_.tables[alias]->sql), aliases_[alias]}),
                  aliases_[alias].tables};
    std::vector<ColumnRef> columns = term_columns();
    for (const auto& [child, parent] : branch_.joins) columns.insert(columns.end(), {child, parent});
    for (const ColumnRef column : columns) {
      if (column.alias != alias) continue;
      if (item.witness.empty()) item.witness = stored(column);
      item.reads_hidden_column |= column->hidden;
    }
    return item;
  }

  Variant variant(SymbolicTerm term) const {
    // The mapping outlives the translation.
    Variant variant{std::shared_ptr<const TermTemplate>(std::shared_ptr<void>(), term.form)};
    for (size_t i = 0; i < term->columns.size(); ++i) {
      const ColumnRef column = term.column(i);
      const Sql value = as_read(stored(column), *column.column);
      variant.parts.push_back({value, *column.column, true});
    }
    return variant;
  }

 private:
  Sql stored(ColumnRef column) const { return compose("{}.{}", {aliases_[column.alias], Sql::verbatim(column->sql)}); }
  Truth is(SymbolicTerm term, rdf::Term value) const {
    return same_term(variant(term), SqlTerm::constant(value).variants.at(0), dialect_);
  }
  std::vector<ColumnRef> term_columns() const {
    std::vector<ColumnRef> columns;
    for (const SymbolicTerm term : branch_.terms) {
      for (size_t i = 0; i < term->columns.size(); ++i) columns.push_back(term.column(i));
    }
    return columns;
  }

  const Branch& branch_;
  const std::vector<Sql>& aliases_;
  const Dialect& dialect_;
};

}  // namespace

std::vector<Branch> Translator::branches_of(const sparql::Bgp& bgp) const {
  std::optional<std::vector<Branch>> branches = unfold(database_, bgp.triples);
  if (!branches) throw Untranslatable();
  return std::move(*branches);
}

Relation Translator::bgp(const sparql::Pattern& pattern, const Need& need) {
  if (pattern.as<sparql::Bgp>()->triples.empty()) return {};
  std::vector<Branch> branches = branches_of(*pattern.as<sparql::Bgp>());
  if (need.partner != nullptr)
    std::erase_if(branches, [&](const Branch& one) { return !may_join(one, *need.partner); });
  return united(branches, pattern, need);
}

Relation Translator::united(const std::vector<Branch>& branches, const sparql::Pattern& pattern, const Need& need) {
  require(branches.size() <= (unites_branches_ ? kMaxUnitedBranches : 1));
  bool repeats =
      std::ranges::count(overlapping(branches), true) > 0 ||
      !std::ranges::all_of(branches, [&](const Branch& one) { return rows_differ_on(one, pattern.possible.list()); });
  repeats &= !need.ignores_repeats;
  if (branches.size() == 1 && !repeats) return branch(branches.front(), need.partner);

  std::vector<Relation> relations;
  relations.reserve(branches.size());
  for (const Branch& one : branches) relations.push_back(branch(one, nullptr));
  Relation all = unite(std::move(relations), repeats ? pattern.possible : need.variables, aliases_, dialect_);
  return repeats ? distinct(std::move(all), pattern.possible) : all;
}

Relation Translator::branch(const Branch& branch, const Relation* partner) {
  std::vector<Sql> aliases = (partner != nullptr ? partner->known : KnownRows()).aliases_for(branch);
  const BranchWriter writer(branch, aliases, dialect_);
  Relation relation;
  for (size_t alias = 0; alias < aliases.size(); ++alias) {
    if (!aliases[alias].empty()) continue;
    aliases[alias] = aliases_.next(branch.tables[alias]->name);
    relation.from.push_back(writer.item(alias));
    relation.rows = std::max(relation.rows, branch.tables[alias]->rows);
  }
  writer.add_conditions(relation);
  for (const auto& [variable, term] : branch.bindings) relation.bindings[variable] = SqlTerm::of(writer.variant(term));
  relation.known = KnownRows(branch, aliases);
  return relation;
}

Relation Translator::values(const rdf::Batch& rows, const Need& need) {
  require(rows.rows <= kMaxValuesRows && rows.counts.empty());
  std::vector<Relation> relations(rows.rows);
  for (size_t row = 0; row < rows.rows; ++row) {
    for (size_t i = 0; i < rows.variables.size(); ++i) {
      relations[row].bindings[rows.variables[i]] = SqlTerm::constant(rows.columns[i][row]);
    }
  }
  return unite(std::move(relations), need.variables, aliases_, dialect_);
}

}  // namespace weft::federation::sql
