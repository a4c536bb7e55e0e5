#include <fmt/core.h>

#include <utility>

#include "sparql/syntax/grammar.h"
#include "sparql/syntax/scope.h"

namespace weft::sparql {

PatternPtr Grammar::group() {
  GroupParts parts = group_parts();
  return filtered(std::move(parts.pattern), std::move(parts.filters));
}

Grammar::GroupParts Grammar::group_parts() {
  expect("{");
  auto* const outer_aggregates = std::exchange(aggregates_, nullptr);
  const size_t outer_block = std::exchange(block_, ++block_count_);
  GroupParts parts;
  JoinBuilder join;
  if (at("SELECT")) {
    join.add(select(nullptr));
    if (!at("}")) expected("'}' after a sub-select");
  }
  while (!at("}")) {
    if (at_triples()) {
      triples({join});
      if (at_triples()) expected("'.', ';' or ',' after a triple pattern");
    } else if (accept("FILTER")) {
      parts.filters.push_back(constraint());
    } else {
      group_element(join);
      check_size(join);
      block_ = ++block_count_;
    }
    accept(".");
  }
  parts.pattern = join.take();
  check_depth(parts.pattern->depth);
  aggregates_ = outer_aggregates;
  block_ = outer_block;
  advance();
  return parts;
}

void Grammar::group_element(JoinBuilder& join) {
  if (at("{")) {
    join.add(group_or_union());
  } else if (accept("OPTIONAL")) {
    GroupParts right = group_parts();
    join.add(checked(LeftJoin{join.take(), std::move(right.pattern), conjunction(std::move(right.filters))}));
  } else if (accept("MINUS")) {
    PatternPtr right = group();
    join.add(checked(Minus{join.take(), std::move(right)}));
  } else if (accept("GRAPH")) {
    Slot name = variable_or_iri();
    join.add(checked(Graph{std::move(name), group()}));
  } else if (accept("SERVICE")) {
    const bool silent = accept("SILENT");
    Slot address = variable_or_iri();
    join.add(checked(Service{std::move(address), group(), silent}));
  } else if (accept("BIND")) {
    join.add(bind(join.take()));
  } else if (accept("VALUES")) {
    join.add(data_block());
  } else {
    expected(at("SELECT") ? "braces around this sub-select" : "a pattern or '}'");
  }
}

PatternPtr Grammar::group_or_union() {
  PatternPtr first = group();
  if (!at("UNION")) return first;
  Union all;
  const auto add = [&all](const PatternPtr& branch) {
    const auto* nested = branch->as<Union>();
    if (nested == nullptr) return all.operands.push_back(branch);
    all.operands.insert(all.operands.end(), nested->operands.begin(), nested->operands.end());
  };
  add(first);
  while (accept("UNION")) add(group());
  return checked(std::move(all));
}

PatternPtr Grammar::bind(PatternPtr input) {
  expect("(");
  ExprPtr value = expression();
  expect("AS");
  if (at(Token::Kind::Variable) && in_scope(*input, token_.text)) {
    fail(fmt::format("BIND needs a new variable, and ?{} is already used in this group", token_.text));
  }
  Variable target = variable();
  expect(")");
  return checked(Extend{std::move(input), std::move(target), std::move(value)});
}

PatternPtr Grammar::filtered(PatternPtr input, std::vector<ExprPtr> conditions) const {
  if (conditions.empty()) return input;
  const auto* inner = input->as<Filter>();
  if (inner != nullptr) conditions.insert(conditions.begin(), inner->condition);
  return checked(Filter{inner != nullptr ? inner->input : input, conjunction(std::move(conditions))});
}

}  // namespace weft::sparql
