#include <algorithm>
#include <utility>

#include "sparql/syntax/term_text.h"
#include "sparql/syntax/writer.h"

// Each element of a group is written with a space after it.
namespace weft::sparql {

void Writer::group(const PatternPtr& pattern) {
  std::vector<ExprPtr> conditions;
  PatternPtr input = pattern;
  for (; input->as<Filter>() != nullptr; input = input->as<Filter>()->input) {
    conditions.insert(conditions.begin(), input->as<Filter>()->condition);
  }
  filtered_group(input, conjunction(std::move(conditions)));
}

void Writer::filtered_group(const PatternPtr& pattern, const ExprPtr& condition) {
  auto outer_aggregates = std::exchange(inlined_, {});
  ++block_;
  out_ += "{ ";
  if (needs_select(*pattern) && !condition) {
    select(pattern, std::nullopt);
    out_ += ' ';
  } else {
    leading(pattern);
  }
  if (condition) {
    out_ += "FILTER";
    bracketed(*condition);
    out_ += ' ';
  }
  out_ += '}';
  ++block_;
  inlined_ = std::move(outer_aggregates);
}

void Writer::leading(const PatternPtr& pattern) {
  if (const auto* optional = pattern->as<LeftJoin>()) {
    leading(optional->left);
    out_ += "OPTIONAL ";
    filtered_group(optional->right, optional->condition);
  } else if (const auto* minus = pattern->as<Minus>()) {
    leading(minus->left);
    out_ += "MINUS ";
    group(minus->right);
  } else if (const auto* extend = pattern->as<Extend>()) {
    leading(extend->input);
    out_ += "BIND";
    assignment(*extend->value, extend->variable);
    ++block_;
  } else if (const auto* join = pattern->as<Join>(); join != nullptr && !join->operands.empty()) {
    leading(join->operands.front());
    for (const PatternPtr& next : std::span(join->operands).subspan(1)) operand(next);
    return;
  } else {
    return operand(pattern);
  }
  out_ += ' ';
}

void Writer::operand(const PatternPtr& pattern) {
  if (const auto* bgp = pattern->as<Bgp>()) return triples(bgp->triples);
  if (const auto* join = pattern->as<Join>()) {
    for (const PatternPtr& next : join->operands) operand(next);
    return;
  }
  if (const auto* path = pattern->as<PathPattern>()) {
    path_pattern(*path);
  } else if (const auto* all = pattern->as<Union>()) {
    alternatives(*all);
  } else if (const auto* data = pattern->as<Values>()) {
    values(*data->rows);
  } else if (const auto* graph = pattern->as<Graph>()) {
    out_ += "GRAPH ";
    variable_or_iri(graph->name);
    out_ += ' ';
    group(graph->input);
  } else if (const auto* service = pattern->as<Service>()) {
    out_ += service->silent ? "SERVICE SILENT " : "SERVICE ";
    variable_or_iri(service->address);
    out_ += ' ';
    group(service->input);
  } else {
    group(pattern);
  }
  out_ += ' ';
}

void Writer::triples(std::span<const TriplePattern> list) {
  for (auto next = list.begin(); next != list.end();) {
    const std::optional<Slot>& graph = next->graph;
    if (graph) {
      out_ += "GRAPH ";
      variable_or_iri(*graph);
      out_ += " { ";
      ++block_;
    }
    for (; next != list.end() && next->graph == graph; ++next) {
      plain_triple(*next);
      out_ += " . ";
    }
    if (graph) {
      out_ += "} ";
      ++block_;
    }
  }
}

void Writer::triple(const TriplePattern& triple) {
  if (!triple.graph) return plain_triple(triple);
  triples({&triple, 1});
  out_.pop_back();
}

void Writer::plain_triple(const TriplePattern& triple) {
  node(triple.subject);
  out_ += ' ';
  variable_or_iri(triple.predicate);
  out_ += ' ';
  node(triple.object);
}

void Writer::path_pattern(const PathPattern& pattern) {
  node(pattern.subject);
  out_ += ' ';
  append_path(out_, pattern.path);
  out_ += ' ';
  node(pattern.object);
  out_ += " .";
}

void Writer::alternatives(const Union& all) {
  if (all.operands.empty()) out_ += "{ FILTER(1 = 0) }";
  for (const PatternPtr& branch : all.operands) {
    if (&branch != &all.operands.front()) out_ += " UNION ";
    const auto* nested = branch->as<Union>();
    nested != nullptr ? alternatives(*nested) : group(branch);
  }
  ++block_;
}

void Writer::values(const rdf::Batch& rows) {
  const auto tuple = [&](const auto& write_cell) {
    const size_t width = rows.variables.size();
    out_ += width == 1 ? " " : " (";
    for (size_t column = 0; column < width; ++column) {
      if (column > 0) out_ += ' ';
      write_cell(column);
    }
    if (width != 1) out_ += ')';
  };
  out_ += "VALUES";
  tuple([&](size_t column) { variable(rows.variables[column]); });
  out_ += " {";
  for (size_t row = 0; row < rows.rows; ++row) {
    for (rdf::Count copy = 0; copy < rows.count(row); ++copy) {
      tuple([&](size_t column) {
        const rdf::Term cell = rows.columns[column][row];
        if (cell.is_bound()) return append_constant(out_, cell);
        out_ += "UNDEF";
      });
    }
  }
  out_ += " }";
  ++block_;
}

}  // namespace weft::sparql
