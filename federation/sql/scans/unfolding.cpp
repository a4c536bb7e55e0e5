#include "federation/sql/scans/unfolding.h"

#include "federation/sql/scans/unique_keys.h"

namespace weft::federation::sql {
namespace {

/// A join may have this many branches, or as many as its patterns have rules, if that is more.
constexpr size_t kMaxBranches = 64;
constexpr size_t kMaxPartialBranches = 2048;
/// SQLite joins no more than 64, those inside views included.
constexpr size_t kMaxTables = 24;

struct Position {
  const sparql::Slot* slot;
  SymbolicTerm Rule::*term;
};

/// A triple pattern, and the rules that may match it.
struct Atom {
  std::vector<Position> positions;
  bool in_named_graph = false;
  std::vector<const Rule*> rules;
};

rdf::Term default_graph() {
  static const rdf::Term name = rdf::Term::iri(kDefaultGraph);
  return name;
}

Atom make_atom(const MappedDatabase& database, const sparql::TriplePattern& pattern) {
  static const sparql::Slot default_slot{rdf::OwnedTerm(default_graph())};
  // The predicate first, for it rules out the most, at the least cost.
  Atom atom{
      {{&pattern.predicate, &Rule::predicate}, {&pattern.subject, &Rule::subject}, {&pattern.object, &Rule::object}},
      pattern.graph.has_value()};
  if (pattern.graph || !database.union_default_graph) {
    atom.positions.push_back({pattern.graph ? &*pattern.graph : &default_slot, &Rule::graph});
  }
  for (const Rule& rule : database.rules) {
    const auto may_match = [&](const Position& position) {
      const rdf::OwnedTerm* constant = position.slot->term();
      return constant == nullptr || may_give(*(rule.*position.term).form, constant->get());
    };
    if (atom.in_named_graph && rule.graph->constant.get() == default_graph()) continue;
    if (std::ranges::all_of(atom.positions, may_match)) atom.rules.push_back(&rule);
  }
  return atom;
}

/// Whether the rule's terms may equal those that the branch has for the same variables.
bool fits(const Branch& branch, const Atom& atom, const Rule& rule) {
  return std::ranges::all_of(atom.positions, [&](const Position& position) {
    const rdf::Variable* variable = position.slot->variable();
    const auto bound = variable != nullptr ? branch.bindings.find(*variable) : branch.bindings.end();
    return bound == branch.bindings.end() || may_be_equal(*bound->second.form, *(rule.*position.term).form);
  });
}

/// False if the variable cannot have this value as well.
bool bind(Branch& branch, const rdf::Variable& variable, SymbolicTerm term) {
  const auto [entry, is_new] = branch.bindings.emplace(variable, term);
  SymbolicTerm& bound = entry->second;
  if (is_new) return true;
  if (!may_be_equal(*bound.form, *term.form)) return false;
  if (term->is_constant()) std::swap(bound, term);
  if (!bound->is_constant()) {
    branch.equal_terms.emplace_back(bound, term);
  } else if (!term->is_constant()) {
    branch.fixed_terms.push_back({term, bound->constant});
  }
  return true;
}

std::optional<Branch> extend(Branch branch, const Atom& atom, const Rule& rule) {
  const size_t first_alias = branch.tables.size();
  const auto placed = [&](auto part) {
    part.alias += first_alias;
    return part;
  };
  branch.tables.insert(branch.tables.end(), rule.tables.begin(), rule.tables.end());
  for (const auto& [child, parent] : rule.joins) branch.joins.emplace_back(placed(child), placed(parent));
  for (const SymbolicTerm term : {rule.subject, rule.predicate, rule.object, rule.graph}) {
    if (!term->is_constant()) branch.terms.push_back(placed(term));
  }
  for (const SymbolicTerm term : rule.premises) branch.terms.push_back(placed(term));
  if (atom.in_named_graph && may_give(*rule.graph.form, default_graph()))
    branch.named_graphs.push_back(placed(rule.graph));
  for (const Position& position : atom.positions) {
    const SymbolicTerm term = placed(rule.*position.term);
    if (const rdf::Variable* variable = position.slot->variable()) {
      if (!bind(branch, *variable, term)) return std::nullopt;
    } else if (!term->is_constant()) {
      branch.fixed_terms.push_back({term, *position.slot->term()});
    }
  }
  return branch;
}

/// The atom that should add the fewest branches: one that joins those before it, and has few rules.
Atom take_next(std::vector<Atom>& atoms, const Branch& so_far) {
  const auto next = std::ranges::min_element(atoms, {}, [&](const Atom& atom) {
    const bool joins = std::ranges::any_of(atom.positions, [&](const Position& position) {
      return position.slot->variable() != nullptr && so_far.bindings.contains(*position.slot->variable());
    });
    return std::pair(!joins && !atom.rules.empty(), atom.rules.size());
  });
  Atom atom = std::move(*next);
  atoms.erase(next);
  return atom;
}

}  // namespace

std::optional<std::vector<Branch>> unfold(const MappedDatabase& database,
                                          std::span<const sparql::TriplePattern> patterns) {
  std::vector<Atom> atoms;
  size_t rules = 0;
  for (const sparql::TriplePattern& pattern : patterns)
    rules += atoms.emplace_back(make_atom(database, pattern)).rules.size();
  std::vector<Branch> branches(1);
  while (!atoms.empty() && !branches.empty()) {
    const Atom atom = take_next(atoms, branches.front());
    std::vector<Branch> longer;
    for (const Branch& branch : branches) {
      for (const Rule* rule : atom.rules) {
        if (!fits(branch, atom, *rule)) continue;
        if (std::optional<Branch> extended = extend(branch, atom, *rule)) longer.push_back(std::move(*extended));
      }
      if (longer.size() > std::max(rules, atoms.empty() ? kMaxBranches : kMaxPartialBranches)) return std::nullopt;
    }
    branches = std::move(longer);
  }
  for (Branch& branch : branches) remove_self_joins(branch);
  return branches;
}

bool joins_in_database(const Branch& branch) {
  return branch.tables.size() <= kMaxTables && std::ranges::all_of(branch.equal_terms, [](const auto& pair) {
           return pair.first.alias == pair.second.alias || are_aligned(*pair.first.form, *pair.second.form);
         });
}

}  // namespace weft::federation::sql
