#include "federation/sql/translation/whole_query.h"

#include "federation/sql/scans/term_search.h"
#include "federation/sql/translation/translator.h"
#include "sparql/traversal.h"

namespace weft::federation::sql {

using namespace sparql;

namespace {

constexpr size_t kMaxKeyVariants = 64;

/// Whether the database would only filter and unite rows, and so saves little over sending them.
bool only_selects(const PatternPtr& pattern) {
  return !any_pattern(pattern, [](const Pattern& node) {
    return node.as<LeftJoin>() || node.as<Minus>() || node.as<Group>() || node.as<OrderBy>() ||
           node.as<PathPattern>() ||
           std::ranges::any_of(expressions(node), [](const ExprPtr& expr) { return expr->has_exists; });
  });
}

template <class Node>
bool has(const PatternPtr& pattern) {
  return any_pattern(pattern, [](const Pattern& node) { return node.as<Node>() != nullptr; });
}

/// The planner does these itself, and tells the source of their operand all that they would.
bool needs_no_sql(const Pattern& pattern) {
  const auto* extend = pattern.as<Extend>();
  return pattern.as<Project>() || pattern.as<Reduced>() || (extend != nullptr && !extend->value->has_exists);
}

std::vector<SymbolicTerm> terms_of(const std::vector<const Variant*>& variants) {
  std::vector<SymbolicTerm> terms;
  terms.reserve(variants.size());
  for (const Variant* variant : variants) terms.push_back({variant->form.get(), terms.size()});
  return terms;
}

}  // namespace

std::unique_ptr<WholeQuery> WholeQuery::translate(const MappedDatabase& database, const Dialect& dialect,
                                                  const Request& request, const VariableSet& variables) {
  if (needs_no_sql(*request.pattern)) return nullptr;
  try {
    const bool saves_little = only_selects(request.pattern);
    if (dialect.stores_unions && saves_little) require(!has<Union>(request.pattern) || has<Distinct>(request.pattern));
    // Asked for a Bgp, the source reads a table once for all the branches that it gives.
    Relation relation = Translator(database, dialect, !saves_little).translate(request.pattern, {variables});
    auto query = std::make_unique<WholeQuery>(std::move(relation), dialect, request);
    const Sql sql = query->select(Sql::kTrue);
    require(sql.is_within_limits(dialect) && (!database.has_narrow_encoding() || sql.has_only_ascii_values()));
    return query;
  } catch (const Untranslatable&) {
    return nullptr;
  }
}

WholeQuery::WholeQuery(Relation relation, const Dialect& dialect, const Request& request)
    : relation_(std::move(relation)), dialect_(dialect), request_(request) {
  relation_.keep_variables(VariableSet(request.variables));
  for (const auto& [variable, term] : relation_.bindings) layout_.add(variable, term);
}

Sql WholeQuery::select(const Sql& condition) const {
  Relation relation{relation_.from, relation_.conditions};
  relation.filter(condition);
  Sql sql = relation.select(layout_.columns());
  // Under `distinct`, the first rows may all be the same.
  if (!request_.limit || request_.distinct || *request_.limit > dialect_.max_limit) return sql;
  return compose(dialect_.limit, {sql, std::to_string(*request_.limit)});
}

std::vector<WholeQuery::KeyVariants> WholeQuery::key_variants() const {
  std::vector<KeyVariants> choices(1);
  for (const Variable& variable : request_.keys->variables) {
    std::vector<KeyVariants> longer;
    for (const Variant& variant : relation_.bindings.at(variable).variants) {
      for (const KeyVariants& choice : choices) longer.emplace_back(choice).push_back(&variant);
    }
    if (longer.size() > kMaxKeyVariants) return {};
    choices = std::move(longer);
  }
  return choices;
}

Sql WholeQuery::key_condition(const KeyVariants& variants, const OneOf* listed) const {
  std::vector<Sql> conditions;
  for (const Variant* variant : variants) conditions.push_back(variant->present.holds);
  if (listed == nullptr || listed->columns.empty()) return all_of(conditions);
  std::vector<Sql> columns;
  std::vector<std::string_view> types;
  for (const Variant* variant : variants) {
    for (size_t i = 0; i < variant->parts.size(); ++i) {
      if (!is_searchable(*variant->form->columns[i])) continue;
      columns.push_back(variant->parts[i].sql);
      types.push_back(variant->parts[i].type.parameter_type);
    }
  }
  conditions.push_back(one_of(columns, types, listed->values, dialect_));
  return all_of(conditions);
}

std::vector<WholeQuery::Block> WholeQuery::blocks() const {
  std::vector<Block> blocks;
  if (relation_.is_empty()) return blocks;
  const auto add = [&](const Sql& condition, std::optional<rdf::Selection> to_check) {
    Block& block = blocks.emplace_back(Block{select(condition).statement(dialect_), std::move(to_check)});
    for (const Column& type : layout_.types()) block.statement.columns.push_back(&type);
  };
  const std::vector<KeyVariants> choices = request_.keys ? key_variants() : std::vector<KeyVariants>();
  if (choices.empty()) add(Sql::kTrue, std::nullopt);
  for (const KeyVariants& variants : choices) {
    for (KeyBlock& keys : cut_keys(terms_of(variants), *request_.keys, dialect_)) {
      add(key_condition(variants, keys.condition ? &*keys.condition : nullptr), std::move(keys.to_check));
    }
  }
  return blocks;
}

std::string WholeQuery::display() const {
  if (relation_.is_empty()) return {};
  std::vector<Sql> conditions;
  for (const KeyVariants& variants : request_.keys ? key_variants() : std::vector<KeyVariants>()) {
    conditions.push_back(key_condition(variants, &TermSearch(terms_of(variants)).condition()));
  }
  return select(conditions.empty() ? Sql::kTrue : any_of(conditions)).display();
}

}  // namespace weft::federation::sql
