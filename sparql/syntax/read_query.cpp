#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "rdf/iri.h"
#include "sparql/syntax/grammar.h"
#include "sparql/syntax/scope.h"
#include "weft/error.h"

namespace weft::sparql {
namespace {

constexpr std::array<std::string_view, 10> kUpdateKeywords = {"INSERT", "DELETE", "WITH", "LOAD", "CLEAR",
                                                              "CREATE", "DROP",   "COPY", "MOVE", "ADD"};

/// In a template, blank nodes are not those of the pattern.
void give_own_blank_nodes(std::vector<TriplePattern>& triples) {
  for (TriplePattern& triple : triples) {
    for (Slot* slot : {&triple.subject, &triple.object}) {
      if (slot->variable() != nullptr && is_hidden(*slot->variable())) *slot = Slot(*slot->variable() + "t");
    }
  }
}

}  // namespace

Query parse_query(std::string_view text, const ParseOptions& options) {
  if (!options.base.empty() && !rdf::is_valid_iri(options.base))
    throw InputError("the base must be an absolute IRI, such as http://example.org/, with %20 for a space");
  return Grammar(text, options).query();
}

Query Grammar::query() {
  prologue();
  Query query{.base = base_, .prefixes = prefixes_};
  if (at("SELECT")) {
    query.pattern = select(&query);
  } else if (accept("ASK")) {
    query.form = Query::Form::Ask;
    query.dataset = dataset();
    query.pattern = modified(where());
  } else if (accept("CONSTRUCT")) {
    construct(query);
  } else if (accept("DESCRIBE")) {
    describe(query);
  } else if (std::ranges::any_of(kUpdateKeywords, [this](std::string_view keyword) { return at(keyword); })) {
    fail(fmt::format("{} is SPARQL Update, which weft does not run: it only reads its sources", token_.text));
  } else {
    expected("SELECT, ASK, CONSTRUCT or DESCRIBE");
  }
  if (!at(Token::Kind::End)) expected("the end of the query");
  return query;
}

void Grammar::prologue() {
  while (at("BASE") || at("PREFIX")) {
    std::optional<std::string> prefix;
    if (advance() == "PREFIX") {
      if (!at(Token::Kind::PrefixedName) || token_.text.find(':') + 1 != token_.text.size()) {
        expected("a prefix that ends in ':'");
      }
      prefix = advance();
      prefix->pop_back();
    }
    if (!at(Token::Kind::Iri)) expected("an IRI in angle brackets");
    if (!prefix && base_.empty() && !rdf::is_absolute_iri(token_.text)) fail("BASE needs an absolute IRI");
    std::string value = iri();
    (prefix ? prefixes_[*prefix] : base_) = std::move(value);
  }
}

void Grammar::construct(Query& query) {
  query.form = Query::Form::Construct;
  if (at("{")) {
    query.construct_template = triples_template();
    query.dataset = dataset();
    query.pattern = modified(where());
    return;
  }
  query.dataset = dataset();
  if (!accept("WHERE")) expected("'{' or 'WHERE'");
  query.construct_template = triples_template();
  JoinBuilder join;
  for (const TriplePattern& triple : query.construct_template) add_triple(triple, {join});
  give_own_blank_nodes(query.construct_template);
  query.pattern = modified(join.take());
}

void Grammar::describe(Query& query) {
  query.form = Query::Form::Describe;
  const bool all = accept("*");
  while (!all && (query.described.empty() || at(Token::Kind::Variable) || at_iri())) {
    query.described.push_back(variable_or_iri());
  }
  query.dataset = dataset();
  query.pattern = modified(at("WHERE") || at("{") ? where() : make_pattern(Bgp()));
  if (!all) return;
  for (Variable& variable : visible_variables(*query.pattern, 0)) query.described.emplace_back(std::move(variable));
}

std::optional<Dataset> Grammar::dataset() {
  if (!at("FROM")) return std::nullopt;
  Dataset graphs;
  while (accept("FROM")) {
    auto& list = accept("NAMED") ? graphs.named_graphs : graphs.default_graphs;
    list.push_back(rdf::OwnedTerm::iri(iri()));
  }
  return graphs;
}

PatternPtr Grammar::where() {
  if (!accept("WHERE") && !at("{")) expected("'WHERE' or '{'");
  return group();
}

PatternPtr Grammar::select(Query* query) {
  expect("SELECT");
  const bool distinct = accept("DISTINCT");
  const bool reduced = !distinct && accept("REDUCED");
  const size_t items_offset = token_.offset;
  const size_t first_use = uses_.size();
  std::vector<Aggregate> aggregates;
  aggregates_ = &aggregates;
  const std::vector<SelectItem> items = select_items();
  aggregates_ = nullptr;
  if (query != nullptr) query->dataset = dataset();
  Modifiers found = modifiers(where(), std::move(aggregates));
  if (items.empty() && found.grouped) {
    source_.fail(items_offset, "SELECT * cannot be used with GROUP BY or aggregates; name the variables");
  }

  std::vector<Variable> variables =
      items.empty() ? visible_variables(*found.pattern, first_use) : project(items, found);
  if (query != nullptr) query->variables = variables;
  PatternPtr pattern = checked(Project{ordered(found), std::move(variables)});
  if (distinct) pattern = checked(Distinct{pattern});
  if (reduced) pattern = checked(Reduced{pattern});
  return sliced(pattern, found);
}

std::vector<Grammar::SelectItem> Grammar::select_items() {
  std::vector<SelectItem> items;
  if (accept("*")) return items;
  while (at(Token::Kind::Variable) || at("(")) {
    SelectItem item{.offset = token_.offset};
    if (accept("(")) {
      item.value = expression();
      expect("AS");
    }
    item.variable = variable();
    if (item.value) expect(")");
    items.push_back(std::move(item));
  }
  if (items.empty() || at_constraint()) expected("'*', a variable or '(expression AS ?variable)'");
  return items;
}

/// Extends the pattern by the items that are expressions, and returns the columns.
std::vector<Variable> Grammar::project(const std::vector<SelectItem>& items, Modifiers& modifiers) const {
  std::vector<Variable> variables;
  std::set<Variable> seen;
  for (const SelectItem& item : items) {
    const bool is_new = seen.insert(item.variable).second;
    if (is_new) variables.push_back(item.variable);
    if (modifiers.grouped) {
      const ExprPtr value = item.value ? item.value : make_expr(item.variable);
      if (const auto stray = variable_out_of_scope(*modifiers.pattern, *value)) {
        source_.fail(item.offset,
                     fmt::format("?{} is not grouped; add it to GROUP BY, or use an aggregate such as SAMPLE", *stray));
      }
    }
    if (!item.value) continue;
    if (!is_new || in_scope(*modifiers.pattern, item.variable)) {
      source_.fail(item.offset, fmt::format("AS needs a new variable, and ?{} is already in use", item.variable));
    }
    modifiers.pattern = checked(Extend{modifiers.pattern, item.variable, item.value});
  }
  return variables;
}

std::vector<Variable> Grammar::visible_variables(const Pattern& pattern, size_t first_use) const {
  std::vector<Variable> variables;
  std::set<std::string_view> seen;
  for (const Variable& variable : std::span(uses_).subspan(first_use)) {
    if (seen.insert(variable).second && in_scope(pattern, variable)) variables.push_back(variable);
  }
  return variables;
}

}  // namespace weft::sparql
