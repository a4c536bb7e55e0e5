#include "federation/sql/export/export_plan.h"

#include <fmt/core.h>

#include <map>

#include "federation/positions.h"
#include "federation/sql/scans/overlap.h"
#include "federation/sql/scans/unique_keys.h"
#include "rdf/xsd/decimal.h"

namespace weft::federation::sql {
namespace {

/// The rules, with each quad in the graphs that a query would see it in.
std::vector<Rule> exported_rules(const MappedDatabase& database, bool named_graphs) {
  std::vector<Rule> rules;
  const rdf::Term default_graph = database.default_graph->constant.get();
  for (const Rule& rule : database.rules) {
    const bool is_default = rule.graph->constant.get() == default_graph;
    if (database.union_default_graph && !is_default) {
      Rule& copy = rules.emplace_back(rule);
      if (!rule.graph->is_constant()) copy.premises.push_back(rule.graph);
      copy.graph = {database.default_graph};
      if (!named_graphs) continue;
    }
    if (named_graphs || may_give(*rule.graph.form, default_graph)) rules.push_back(rule);
  }
  return rules;
}

Branch branch_of(const Rule& rule) {
  return {.tables = rule.tables,
          .joins = rule.joins,
          .bindings = {{"s", rule.subject}, {"p", rule.predicate}, {"o", rule.object}, {"g", rule.graph}}};
}

sparql::TriplePattern pattern_of(const Rule& rule) {
  const auto slot = [](SymbolicTerm term, const char* variable) {
    return term->is_constant() ? sparql::Slot(term->constant) : sparql::Slot(rdf::Variable(variable));
  };
  return {slot(rule.subject, "s"), slot(rule.predicate, "p"), slot(rule.object, "o")};
}

/// For each rule, whether one of its quads may come from another row, rule or source too.
std::vector<bool> find_repeats(const std::vector<Rule>& rules, const ExportRequest& request) {
  std::vector<sparql::TriplePattern> patterns(rules.size());
  std::vector<Branch> branches(rules.size());
  std::ranges::transform(rules, patterns.begin(), pattern_of);
  std::ranges::transform(rules, branches.begin(), branch_of);
  std::vector<bool> repeats = request.held_elsewhere(patterns);
  const std::vector<bool> overlaps = overlapping(branches);
  for (size_t i = 0; i < rules.size(); ++i) {
    if (overlaps[i] || !rows_differ_on(branches[i], kQuadColumns)) repeats[i] = true;
  }
  return repeats;
}

bool has_ranges(const Column& column) {
  return column.type == ValueType::Integer && column.strict && column.parameter_type != "numeric";
}

/// The first column of a key, by which the database can tell each shard's rows. Null if there is none.
const Column* split_column(const Table& table, const Dialect& dialect) {
  const Column* hashed = nullptr;
  for (const Table::Key& key : table.keys) {
    const Column& column = table.columns[key.front()];
    if (has_ranges(column)) return &column;
    if (hashed == nullptr && !dialect.stable_hash.empty()) hashed = &column;
  }
  return hashed;
}

size_t add_term(ExportScan& scan, SymbolicTerm term) {
  const auto known = std::ranges::find_if(scan.terms, [&](SymbolicTerm other) {
    return term.alias == other.alias && are_built_alike(*term.form, *other.form);
  });
  if (known != scan.terms.end()) return known - scan.terms.begin();
  for (size_t i = 0; i < term->columns.size(); ++i) {
    if (std::ranges::count(scan.select.columns, term.column(i)) == 0) scan.select.columns.push_back(term.column(i));
  }
  scan.terms.push_back(term);
  return scan.terms.size() - 1;
}

/// The shards' ranges are of equal width, and the first and the last are open-ended.
Sql in_range(const Sql& column, const std::vector<std::string>& extremes, const ExportRequest& request) {
  using rdf::xsd::Int128;
  const Int128 least = extremes[0].empty() ? 0 : std::stoll(extremes[0]);
  const Int128 width = extremes[1].empty() ? 0 : std::stoll(extremes[1]) - least + 1;
  const auto start = [&](size_t shard) {
    return std::to_string(static_cast<int64_t>(least + width * shard / request.shards));
  };
  return all_of(
      {request.shard == 0 ? Sql::kTrue : compose("{} >= {}", {column, start(request.shard)}),
       request.shard + 1 == request.shards ? Sql::kTrue : compose("{} < {}", {column, start(request.shard + 1)})});
}

}  // namespace

double ExportScan::estimated_quads(size_t shards) const {
  return select.tables[0]->rows * static_cast<double>(quads.size()) / static_cast<double>(split_by ? shards : 1);
}

std::vector<ExportScan> plan_export(const MappedDatabase& database, const ExportRequest& request,
                                    const Dialect& dialect) {
  const std::vector<Rule> rules = exported_rules(database, request.named_graphs);
  const std::vector<bool> repeats = find_repeats(rules, request);
  std::vector<ExportScan> scans;
  for (size_t i = 0; i < rules.size(); ++i) {
    const Rule& rule = rules[i];
    Select select{.tables = rule.tables};
    for (const auto& [child, parent] : rule.joins) {
      select.conditions.emplace_back(ColumnsEqual{child, parent, ColumnsEqual::As::Stored});
    }
    const Column* split_by = repeats[i] || request.shards == 1 ? nullptr : split_column(*rule.tables[0], dialect);
    auto scan = std::ranges::find_if(scans, [&](const ExportScan& other) {
      return other.select.tables == select.tables && other.select.conditions == select.conditions &&
             other.split_by == split_by;
    });
    if (scan == scans.end()) scan = scans.insert(scan, {.select = std::move(select), .split_by = split_by});
    const Standing standing = repeats[i] ? Standing::Repeatable : split_by ? Standing::Own : Standing::Unique;
    scan->quads.push_back({add_term(*scan, rule.subject), add_term(*scan, rule.predicate), add_term(*scan, rule.object),
                           add_term(*scan, rule.graph), standing});
    for (const SymbolicTerm term : rule.premises) scan->quads.back().premises.push_back(add_term(*scan, term));
  }
  for (ExportScan& scan : scans) std::ranges::sort(scan.select.columns);
  std::ranges::stable_sort(scans, std::greater(),
                           [&](const ExportScan& scan) { return scan.estimated_quads(request.shards); });
  return scans;
}

Statement export_statement(const ExportScan& scan, const ExportRequest& request, Connection& connection,
                           const Dialect& dialect) {
  if (scan.split_by == nullptr) return make_statement(scan.select, dialect);
  const Column& key = *scan.split_by;
  const Table& table = *scan.select.tables[0];
  const Sql column = AliasNames().next(table.name) + "." + key.sql;
  Sql share;
  if (has_ranges(key)) {
    const auto extreme = [&](const char* function) {
      return connection.ask(fmt::format("SELECT {}(t.{}) FROM {} t", function, key.sql, table.sql)).at(0).at(0);
    };
    share = in_range(column, {extreme("min"), extreme("max")}, request);
  } else {
    share = compose("{} % {} = {}", {compose(dialect.stable_hash, {column}), std::to_string(request.shards),
                                     std::to_string(request.shard)});
  }
  if (key.nullable && request.shard == 0) share = any_of({share, compose("{} IS NULL", {column})});
  Select select = scan.select;
  select.conditions.emplace_back(std::move(share));
  return make_statement(select, dialect);
}

}  // namespace weft::federation::sql
