// Joins, OPTIONAL, MINUS and EXISTS.
#include "federation/sql/translation/term_identity.h"
#include "federation/sql/translation/translator.h"
#include "rdf/row_set.h"
#include "sparql/traversal.h"

namespace weft::federation::sql {

using namespace sparql;

namespace {

constexpr size_t kMaxJoinOperands = 64;
/// A join that the database can only do by trying all pairs of rows is left to the mediator, which hashes, beyond this.
constexpr double kMaxTriedPairs = 1e7;
/// A database that cannot search inside a nested join reads all of it, however few of its rows are wanted.
constexpr double kMaxCopiedRows = 10'000;

/// Whether the variables of `outer` may as well be joined with its solutions as be replaced by their values.
bool is_uncorrelated(const PatternPtr& pattern, const VariableSet& outer) {
  if (!pattern->mentioned.intersects(outer) || pattern->as<Bgp>() || pattern->as<Values>()) return true;
  if (const auto* filter = pattern->as<Filter>()) {
    if (!filter->input->certain.includes(filter->condition->variables & outer)) return false;
  } else if (!pattern->as<Join>() && !pattern->as<Union>()) {
    return false;
  }
  return std::ranges::all_of(children(*pattern), [&](const PatternPtr& part) { return is_uncorrelated(part, outer); });
}

VariableSet variables_of(const Relation& relation) {
  VariableSet variables;
  for (const auto& binding : relation.bindings) variables.insert(binding.first);
  return variables;
}

/// The condition that comes to the same as a join with VALUES, if there is one.
std::optional<Sql> as_condition(const Pattern& values, const Relation& relation, const Dialect& dialect) {
  const rdf::Batch& rows = *values.as<Values>()->rows;
  if (rows.variables.empty() || values.certain.size() != rows.variables.size() || !rows.counts.empty() ||
      rdf::distinct_rows(rows, rows.variables).rows != rows.rows) {
    return std::nullopt;
  }
  std::vector<Variant> variants;
  for (const Variable& variable : rows.variables) {
    const auto bound = relation.bindings.find(variable);
    if (bound == relation.bindings.end() || !bound->second.certain) return std::nullopt;
    std::ranges::copy(bound->second.variants, std::back_inserter(variants));
  }
  if (variants.size() == rows.variables.size()) return is_among(variants, rows, dialect).holds;
  if (rows.variables.size() > 1) return std::nullopt;
  std::vector<Sql> each;
  each.reserve(variants.size());
  for (const Variant& variant : variants) each.push_back(is_among({&variant, 1}, rows, dialect).holds);
  return any_of(each);
}

/// `matches` has the bindings and the known rows of both.
void add_tables(Relation& left, Relation matches) {
  std::ranges::move(matches.from, std::back_inserter(left.from));
  for (const Sql& condition : matches.conditions) left.filter(condition);
  left.bindings = std::move(matches.bindings);
  left.known = std::move(matches.known);
  left.rows = std::max(left.rows, matches.rows);
}

/// The term as it is seen after an outer join, in which `matched` tells whether the tables `own` have a row.
SqlTerm outer_joined(SqlTerm term, const Truth& matched, const TableSet& own) {
  const auto turns_null = [&](const Part& part) { return part.is_column && (part.sql.tables & own).any(); };
  SqlTerm seen;
  for (Variant& variant : term.variants) {
    if (variant.parts.empty() || !std::ranges::all_of(variant.parts, turns_null)) {
      variant = guarded({{variant}}, matched).variants.at(0);
    } else {
      variant.present = Truth::not_null(variant.parts[0].sql);
    }
    seen.variants.push_back(std::move(variant));
  }
  seen.certain = term.certain && matched.holds.is_true();
  return seen;
}

bool has_exists(const Sql& condition) { return condition.display().find("EXISTS (") != std::string::npos; }

/// Whether only the WHERE of its SELECT would read outer tables, and no subquery in that.
bool is_plainly_correlated(const Relation& relation) {
  const auto reads_outer = [&](const FromItem& item) {
    return ((item.sql.tables | item.on.value_or(Sql()).tables) & ~relation.declared()).any();
  };
  return std::ranges::none_of(relation.from, reads_outer) && std::ranges::none_of(relation.conditions, has_exists);
}

/// All its tables as one item, which leaves the conditions that read other tables to the ON.
FromItem as_right_side(const Relation& relation, const Dialect& dialect) {
  std::vector<Sql> rest;
  FromItem item{relation.joined_items(rest), relation.declared(), relation.from[0].witness};
  item.on = all_of(rest);
  item.reads_hidden_column = std::ranges::any_of(relation.from, &FromItem::reads_hidden_column);
  require(!item.witness.empty() && (dialect.correlates_freely || !has_exists(*item.on)));
  if (relation.from.size() == 1) return item;
  require(dialect.hashes_all_joins || (relation.rows <= kMaxCopiedRows && !item.reads_hidden_column));
  item.sql = compose("({})", {item.sql.indented()});
  return item;
}

}  // namespace

Relation Translator::matches(const Relation& left, Relation right) const {
  bool loops = false;
  bool has_equality = false;
  for (const auto& [variable, term] : left.bindings) {
    const auto [entry, is_new] = right.bindings.emplace(variable, term);
    if (is_new) continue;
    SqlTerm& other = entry->second;
    const Sql agree = any_of({same_term(term, other, dialect_).holds, term.bound().fails, other.bound().fails});
    right.filter(agree);
    (agree.has_equality || agree.is_true() ? has_equality : loops) = true;
    other = other.certain && !term.certain ? other : coalesce(term, other);
  }
  require(has_equality || !loops || left.rows * right.rows <= kMaxTriedPairs);
  KnownRows known = left.known;
  known.join(right.known);
  right.known = std::move(known);
  return right;
}

Relation Translator::join(const Join& join, const Need& need) {
  require(join.operands.size() <= kMaxJoinOperands);
  Need own = need;
  VariableSet seen;
  for (const PatternPtr& operand : join.operands) {
    own.variables |= seen & operand->possible;
    seen |= operand->possible;
  }
  std::vector<PatternPtr> operands = join.operands;
  std::ranges::stable_partition(operands, [](const PatternPtr& operand) { return !operand->as<Values>(); });

  Relation result;
  for (const PatternPtr& operand : operands) {
    if (const auto condition = operand->as<Values>() ? as_condition(*operand, result, dialect_) : std::nullopt) {
      result.filter(*condition);
      continue;
    }
    Relation partner{.bindings = result.bindings, .known = result.known};
    if (need.partner != nullptr) {
      partner.bindings.insert(need.partner->bindings.begin(), need.partner->bindings.end());
      partner.known.join(need.partner->known);
    }
    own.partner = &partner;
    add_tables(result, matches(result, translate(operand, own)));
    if (result.is_empty()) break;
  }
  return result;
}

Relation Translator::left_join(const LeftJoin& join, const Need& need) {
  Need own = need.alone().with(join.left->possible & join.right->possible);
  if (join.condition) own.variables |= join.condition->variables;
  Relation left = translate(join.left, own);
  if (left.is_empty()) return left;
  own.partner = &left;
  const Relation right = translate(join.right, own);
  Relation matched = matches(left, right);
  filter(matched, join.condition);
  if (matched.is_empty()) return left;
  std::erase_if(matched.conditions, [&](const Sql& known) { return std::ranges::count(left.conditions, known) != 0; });

  // With no table of its own, the right side is only a test of the row on the left.
  Truth has_match = Truth::of(all_of(matched.conditions));
  if (!matched.from.empty()) {
    if (left.from.empty()) {
      Subquery one_row(aliases_);
      one_row.ensure_witness();
      left.from = one_row.relation(Relation().select(one_row.columns()), 1).from;
    }
    has_match = Truth::not_null(left.from.emplace_back(as_right_side(matched, dialect_)).witness);
    left.known.join(KnownRows::incomplete());
    left.rows = std::max(left.rows, right.rows);
  }
  for (const auto& [variable, term] : right.bindings) {
    SqlTerm& bound = left.bindings[variable];
    bound = coalesce(bound, outer_joined(term, has_match, matched.declared()));
  }
  return left;
}

Truth Translator::has_rows(const Relation& matches, const Relation& outer) const {
  if (matches.is_empty() || matches.from.empty()) return Truth::of(all_of(matches.conditions));
  const Sql query = matches.select({});
  require(dialect_.correlates_freely || is_plainly_correlated(matches));
  // Run once for each outer row, it has to find its own by an index.
  const auto searches = [&](const Sql& condition) {
    return (condition.searched & matches.declared()).any() && (condition.tables & query.tables).any();
  };
  require(dialect_.hashes_all_joins || query.tables.none() || outer.rows * matches.rows <= kMaxTriedPairs ||
          std::ranges::any_of(matches.conditions, searches));
  return {compose("EXISTS ({})", {query.indented()}), compose("NOT EXISTS ({})", {query.indented()}), true};
}

Relation Translator::minus(const Minus& minus, const Need& need) {
  const VariableSet shared = minus.left->possible & minus.right->possible;
  Relation left = translate(minus.left, need.alone().with(shared));
  if (shared.empty() || left.is_empty()) return left;
  const Relation right = translate(minus.right, {shared, true, &left});
  std::vector<Sql> both_bound;
  for (const Variable& variable : variables_of(left) & variables_of(right)) {
    both_bound.push_back(all_of({left.bindings.at(variable).bound().holds, right.bindings.at(variable).bound().holds}));
  }
  Relation matched = matches(left, right);
  matched.filter(any_of(both_bound));
  left.filter(has_rows(matched, left).fails);
  return left;
}

Truth Translator::exists(const PatternPtr& pattern, const Relation& outer) {
  // The conditions on top see the outer variables, as those of a semi-join.
  const auto* top = pattern->as<Filter>();
  const PatternPtr& inner = top != nullptr ? top->input : pattern;
  require(is_uncorrelated(inner, variables_of(outer)));
  const VariableSet needed = variables_of(outer) | (top != nullptr ? top->condition->variables : VariableSet());
  Relation matched = matches(outer, translate(inner, {needed, true, &outer}));
  if (top != nullptr) filter(matched, top->condition);
  return has_rows(matched, outer);
}

}  // namespace weft::federation::sql
