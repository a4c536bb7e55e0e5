// Grouping, and the first rows in an order.
#include "federation/sql/scans/overlap.h"
#include "federation/sql/translation/arithmetic.h"
#include "federation/sql/translation/operand.h"
#include "federation/sql/translation/row_function.h"
#include "federation/sql/translation/string_functions.h"
#include "federation/sql/translation/term_identity.h"
#include "federation/sql/translation/translator.h"

namespace weft::federation::sql {

using namespace sparql;

namespace {

using Kind = Aggregate::Kind;

constexpr size_t kMaxGroupedParts = 64;
const Variable kRows = "#rows";

SqlTerm count_of(Sql sql) { return SqlTerm::computed({std::move(sql), computed_type(ValueType::Integer)}, false); }

SqlTerm count_distinct(const SqlTerm& argument, const Dialect& dialect) {
  std::vector<Sql> counts;
  for (const Variant& variant : as_key(argument, dialect).variants) {
    std::vector<Sql> parts(variant.parts.size());
    std::ranges::transform(variant.parts, parts.begin(), [&](const Part& part) { return identity_of(part, dialect); });
    const Sql value = parts.size() == 1 ? parts[0]
                      : parts.empty()   ? when(variant.present.holds, "1")
                                        : when(variant.present.holds, in_dialect(dialect.row_value, {listed(parts)}));
    counts.push_back(compose("count(DISTINCT {})", {value}));
  }
  return count_of(counts.empty()       ? "count(NULL)"
                  : counts.size() == 1 ? counts[0]
                                       : compose("({})", {listed(counts, " + ")}));
}

/// MIN, MAX or SAMPLE. An unbound value makes the first two unbound.
SqlTerm choose_one(Kind kind, const SqlTerm& argument, bool may_be_empty, const Dialect& dialect) {
  require(argument.variants.size() == 1 && argument.variants[0].parts.size() == 1);
  Variant chosen = argument.variants[0];
  const Operand operand = operand_of(chosen, dialect);
  Part& part = chosen.parts[0];
  if (operand.kind == Operand::Kind::String) {
    chosen = SqlTerm::computed({sort_key(argument, dialect), computed_type(ValueType::Text)}, true).variants[0];
  } else {
    const bool is_any_number = kind == Kind::Sample && part.type.type == ValueType::Integer;
    require(is_any_number || (!operand.value.empty() && operand.kind != Operand::Kind::Boolean));
  }
  Sql value = compose(kind == Kind::Max ? "max({})" : "min({})", {chosen.parts[0].sql});
  if (!argument.certain && kind != Kind::Sample) {
    value = when(compose("count({}) = count(*)", {chosen.parts[0].sql}), value);
  }
  chosen.present = argument.certain && !may_be_empty ? Truth::always(true) : Truth::not_null(value);
  chosen.parts[0].sql = std::move(value);
  return SqlTerm::of(std::move(chosen));
}

/// Branches that agree on each key that is a constant in all of them. No two such parts share a group.
std::vector<std::vector<Branch>> by_constant_keys(const std::vector<Branch>& branches, const VariableSet& keys) {
  std::vector<std::vector<Branch>> parts;
  for (const BranchGroup& group : by_constants(group_of(branches), keys.list())) {
    parts.emplace_back();
    for (const Branch* one : group) parts.back().push_back(*one);
  }
  return parts;
}

std::string clamped(uint64_t number, const Dialect& dialect) {
  require(number <= dialect.max_limit || dialect.max_limit == kNoLimit);
  return std::to_string(std::min(number, dialect.max_limit));
}

}  // namespace

SqlTerm Translator::aggregate(const Aggregate& aggregate, const Relation& input, bool may_be_empty) {
  require(aggregate.argument || !aggregate.distinct);
  if (!aggregate.argument) return count_of("count(*)");
  require(!aggregate.argument->has_exists);
  const SqlTerm argument = over(input).term(aggregate.argument);
  if (aggregate.kind == Kind::Count) {
    return aggregate.distinct ? count_distinct(argument, dialect_) : count_of(count_where(argument.bound().holds));
  }
  if (aggregate.kind == Kind::Sum || aggregate.kind == Kind::Avg)
    return add_up(aggregate, argument, may_be_empty, dialect_);
  if (aggregate.kind == Kind::GroupConcat) return concatenate_group(aggregate, argument, dialect_);
  return choose_one(aggregate.kind, argument, may_be_empty, dialect_);
}

Relation Translator::group(const Group& group, const Need& need) {
  std::vector<Aggregate> aggregates = group.aggregates;
  std::erase_if(aggregates, [&](const Aggregate& one) { return !need.variables.contains(one.result); });
  if (aggregates.empty() && group.keys.empty()) return {};
  const VariableSet keys(group.keys);
  Need of_input{keys, true};
  for (const Aggregate& one : aggregates) {
    if (one.argument) of_input.variables |= one.argument->variables;
    of_input.ignores_repeats &=
        one.distinct || one.kind == Kind::Min || one.kind == Kind::Max || one.kind == Kind::Sample;
  }
  const auto* bgp = group.input->as<Bgp>();
  const auto parts = bgp != nullptr && !bgp->triples.empty() && !keys.empty()
                         ? by_constant_keys(branches_of(*bgp), keys)
                         : std::vector<std::vector<Branch>>();
  if (parts.size() < 2) return grouped(translate(group.input, of_input), keys, aggregates);

  // A database groups a union far more slowly than its parts.
  require(parts.size() <= kMaxGroupedParts);
  VariableSet results = keys;
  for (const Aggregate& one : aggregates) results.insert(one.result);
  of_input.variables = of_input.variables & group.input->possible;
  std::vector<Relation> groups;
  groups.reserve(parts.size());
  for (const std::vector<Branch>& part : parts)
    groups.push_back(grouped(united(part, *group.input, of_input), keys, aggregates));
  return unite(std::move(groups), results, aliases_, dialect_);
}

Relation Translator::grouped(Relation input, const VariableSet& keys, const std::vector<Aggregate>& aggregates) {
  if (aggregates.empty() || (input.is_empty() && !keys.empty())) return distinct(std::move(input), keys);

  Subquery subquery(aliases_);
  for (const Variable& key : keys) {
    if (input.bindings.contains(key)) subquery.add_key(key, input.bindings.at(key), dialect_);
  }
  const bool has_one_group = subquery.columns().empty();
  if (!has_one_group) subquery.ensure_witness();
  std::vector<Sql> key_places(subquery.columns().size());
  for (size_t i = 0; i < key_places.size(); ++i) key_places[i] = std::to_string(i + 1);
  for (const Aggregate& one : aggregates) {
    const auto in_sql = [&] { return aggregate(one, input, has_one_group); };
    subquery.add(one.result, in_sql_or_weft(whole_dialect_, in_sql,
                                            [&] { return aggregate_in_weft(one, input.bindings, whole_dialect_); }));
  }
  // Keys that are constants need no GROUP BY, but then no rows make a group too.
  const bool may_be_void = has_one_group && !keys.empty();
  if (may_be_void) subquery.add(kRows, count_of("count(*)"));
  subquery.ensure_witness("count(*)");
  Sql query = input.select(subquery.columns());
  if (!has_one_group) query += compose("\nGROUP BY {}", {listed(key_places)});
  Relation groups = subquery.relation(query, has_one_group ? 1 : input.rows);
  if (may_be_void) groups.filter(compose("{} > 0", {groups.bindings.extract(kRows).mapped().variants[0].parts[0].sql}));
  return groups;
}

Relation Translator::slice(const Slice& slice, const Need& need) {
  PatternPtr input = slice.input;
  const bool is_distinct = input->as<Distinct>() != nullptr;
  if (is_distinct) input = input->as<Distinct>()->input;
  const VariableSet selected = input->possible;
  if (const auto* project = input->as<Project>()) input = project->input;
  const auto* order = input->as<OrderBy>();
  // An order that lies deeper would be lost.
  require(order != nullptr ||
          !(input->as<Project>() || input->as<Distinct>() || input->as<Reduced>() || input->as<Slice>()));

  const std::vector<OrderKey> keys = order != nullptr ? order->keys : std::vector<OrderKey>();
  VariableSet read = is_distinct ? selected : need.variables;
  for (const OrderKey& key : keys) read |= key.value->variables;
  require(!is_distinct || selected.includes(read));
  Relation relation = translate(input, {read, is_distinct});
  if (is_distinct) relation = distinct(std::move(relation), selected);
  if (relation.is_empty()) return relation;

  std::vector<Sql> sorted_by;
  for (const OrderKey& key : keys) {
    const SqlTerm term = over(relation).term(key.value);
    if (term.variants.empty()) continue;
    const Sql value = in_sql_or_weft(
        dialect_, [&] { return sort_key(term, dialect_); },
        [&] { return packed(term, kOrderCollation, dialect_).variants[0].parts[0].sql; });
    const char* nulls = term.certain || !dialect_.sorts_null_last ? ""
                        : key.descending                          ? " NULLS LAST"
                                                                  : " NULLS FIRST";
    if (value.tables.any()) sorted_by.push_back(compose(key.descending ? "{} DESC{}" : "{}{}", {value, nulls}));
  }
  relation.keep_variables(need.variables);
  Subquery subquery(aliases_);
  for (const auto& [variable, term] : relation.bindings) subquery.add(variable, term);
  subquery.ensure_witness();
  Sql query = relation.select(subquery.columns());
  if (!sorted_by.empty()) query += compose("\nORDER BY {}", {listed(sorted_by)});
  const uint64_t limit = slice.limit.value_or(UINT64_MAX);
  query = compose(slice.offset > 0 ? dialect_.offset : dialect_.limit,
                  {query, clamped(limit, dialect_), clamped(slice.offset, dialect_)});
  return subquery.relation(query, std::min(relation.rows, static_cast<double>(limit)));
}

}  // namespace weft::federation::sql
