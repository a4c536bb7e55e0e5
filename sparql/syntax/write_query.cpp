#include <algorithm>

#include "sparql/printer.h"
#include "sparql/syntax/scope.h"
#include "sparql/syntax/term_text.h"
#include "sparql/syntax/writer.h"
#include "sparql/traversal.h"

namespace weft::sparql {
namespace {

const Extend* find_extend(const std::vector<const Extend*>& extends, const Variable& variable) {
  const auto found = std::ranges::find(extends, variable, &Extend::variable);
  return found == extends.end() ? nullptr : *found;
}

bool is_iri_call(const Expr& expr) { return expr.as<Call>() != nullptr && expr.as<Call>()->function == Function::Iri; }

/// Gives `pattern` these columns, in a way that keeps its order and needs no sub-select where that is possible.
PatternPtr with_columns(const PatternPtr& pattern, const std::vector<Variable>& columns) {
  const auto beneath = [&](const PatternPtr& input) { return with_columns(input, columns); };
  const bool removes_duplicates = pattern->as<Distinct>() != nullptr || pattern->as<Reduced>() != nullptr;
  if (pattern->as<Slice>() != nullptr || (removes_duplicates && VariableSet(columns).includes(pattern->possible))) {
    return map_children(pattern, beneath);
  }
  const auto* project = pattern->as<Project>();
  const bool narrows = project != nullptr && pattern->mentioned.includes(VariableSet(columns));
  return make_pattern(Project{narrows ? project->input : pattern, columns});
}

}  // namespace

void Writer::query(const Query& query) {
  if (!query.base.empty() && any_expr(query.pattern, is_iri_call)) {
    out_ += "BASE ";
    append_iri(out_, rdf::Term::iri(query.base));
    out_ += ' ';
  }
  switch (query.form) {
    case Query::Form::Select:
      return select(query.variables.empty() ? query.pattern : with_columns(query.pattern, query.variables),
                    query.dataset);
    case Query::Form::Ask: out_ += "ASK"; break;
    case Query::Form::Construct:
      out_ += "CONSTRUCT { ";
      triples(query.construct_template);
      out_ += '}';
      break;
    case Query::Form::Describe:
      out_ += query.described.empty() ? "DESCRIBE *" : "DESCRIBE";
      for (const Slot& slot : query.described) {
        out_ += ' ';
        variable_or_iri(slot);
      }
      break;
  }
  body(modifier_clauses(query.pattern), query.dataset);
}

void Writer::select(const PatternPtr& pattern, const std::optional<Dataset>& dataset) {
  const Clauses clauses = select_clauses(pattern);
  out_ += clauses.distinct ? "SELECT DISTINCT" : clauses.reduced ? "SELECT REDUCED" : "SELECT";
  clauses.columns.empty() ? no_columns(clauses) : columns(clauses);
  body(clauses, dataset);
}

void Writer::columns(const Clauses& clauses) {
  inline_aggregates_of(clauses.group);
  for (const Variable& column : clauses.columns) {
    out_ += ' ';
    if (const Extend* extend = find_extend(clauses.computed, column)) {
      assignment(*extend->value, column);
    } else if (inlined_.contains(column)) {
      assignment(*make_expr(column), column);
    } else {
      variable(column);
    }
  }
}

/// SPARQL cannot select nothing, unless there is nothing to select.
void Writer::no_columns(const Clauses& clauses) {
  const auto would_show = [&](const Variable& name) {
    return (!is_hidden(name) || named_.contains(name)) && in_scope(*clauses.where, name);
  };
  if (clauses.group == nullptr && std::ranges::none_of(clauses.where->mentioned, would_show)) {
    out_ += " *";
    return;
  }
  out_ += clauses.group != nullptr && clauses.group->keys.empty() ? " (COUNT(*) AS " : " (1 AS ";
  spare_variable();
  out_ += ')';
}

void Writer::body(const Clauses& clauses, const std::optional<Dataset>& dataset) {
  if (dataset) {
    for (const rdf::OwnedTerm& graph : dataset->default_graphs) append_iri(out_ += " FROM ", graph.get());
    for (const rdf::OwnedTerm& graph : dataset->named_graphs) append_iri(out_ += " FROM NAMED ", graph.get());
  }
  out_ += " WHERE ";
  group(clauses.where);
  inlined_.clear();
  if (clauses.group != nullptr && !clauses.group->keys.empty()) group_by(clauses);
  inline_aggregates_of(clauses.group);
  if (clauses.having) {
    out_ += " HAVING ";
    bracketed(*clauses.having);
  }
  if (clauses.order != nullptr && !clauses.order->keys.empty()) order_by(clauses);
  if (const Slice* slice = clauses.slice) {
    if (slice->limit) out_.append(" LIMIT ").append(std::to_string(*slice->limit));
    if (slice->offset > 0) out_.append(" OFFSET ").append(std::to_string(slice->offset));
  }
  if (clauses.trailing_values != nullptr) {
    out_ += ' ';
    values(*clauses.trailing_values->rows);
  }
}

void Writer::group_by(const Clauses& clauses) {
  out_ += " GROUP BY";
  for (const Variable& key : clauses.group->keys) {
    out_ += ' ';
    const Extend* extend = find_extend(clauses.computed_keys, key);
    if (extend == nullptr) {
      variable(key);
    } else if (is_hidden(key) && !named_.contains(key) && extend->value->as<Variable>() == nullptr) {
      bracketed(*extend->value);
    } else {
      assignment(*extend->value, key);
    }
  }
}

void Writer::order_by(const Clauses& clauses) {
  for (const Variable& column : clauses.columns) inlined_.erase(column);
  out_ += " ORDER BY";
  for (const OrderKey& key : clauses.order->keys) {
    const auto* name = key.value->as<Variable>();
    if (name != nullptr && !key.descending && !inlined_.contains(*name)) {
      out_ += ' ';
      variable(*name);
    } else {
      out_ += key.descending ? " DESC" : " ASC";
      bracketed(*key.value);
    }
  }
}

void Writer::inline_aggregates_of(const Group* group) {
  if (group == nullptr) return;
  for (const Aggregate& aggregate : group->aggregates) inlined_[aggregate.result] = &aggregate;
}

std::string to_sparql(const Query& query) {
  return Writer::text_of([&](Writer& writer) { writer.query(query); });
}

std::string to_sparql(const PatternPtr& pattern) {
  return Writer::text_of([&](Writer& writer) { writer.group(pattern); });
}

std::string to_sparql(const ExprPtr& expr) {
  return Writer::text_of([&](Writer& writer) { writer.expression(*expr); });
}

std::string to_sparql(const TriplePattern& triple) {
  return Writer::text_of([&](Writer& writer) { writer.triple(triple); });
}

std::string to_sparql(const Path& path) {
  std::string out;
  append_path(out, path);
  return out;
}

}  // namespace weft::sparql
