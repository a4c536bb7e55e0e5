#include <fmt/core.h>

#include <charconv>
#include <set>
#include <utility>

#include "sparql/syntax/grammar.h"
#include "sparql/syntax/scope.h"

namespace weft::sparql {

Grammar::Modifiers Grammar::modifiers(PatternPtr pattern, std::vector<Aggregate> aggregates) {
  Modifiers result;
  std::vector<Variable> keys;
  if (accept("GROUP")) keys = group_keys(pattern);
  aggregates_ = &aggregates;
  std::vector<ExprPtr> having;
  if (accept("HAVING")) {
    do {
      having.push_back(constraint());
    } while (at_constraint());
  }
  if (accept("ORDER")) result.order = order_keys();
  aggregates_ = nullptr;
  limit_and_offset(result);

  result.grouped = !keys.empty() || !aggregates.empty();
  if (result.grouped) pattern = checked(Group{pattern, std::move(keys), std::move(aggregates)});
  result.pattern = filtered(pattern, std::move(having));
  if (accept("VALUES")) {
    JoinBuilder join;
    join.add(result.pattern);
    join.add(data_block());
    check_size(join);
    result.pattern = join.take();
    check_depth(result.pattern->depth);
  }
  return result;
}

std::vector<Variable> Grammar::group_keys(PatternPtr& pattern) {
  expect("BY");
  std::vector<Variable> keys;
  std::set<Variable> seen;
  do {
    const bool bracketed = accept("(");
    const ExprPtr value = bracketed ? expression() : at(Token::Kind::Variable) ? primary() : constraint();
    const bool named = bracketed && accept("AS");
    if (named && at(Token::Kind::Variable) && (seen.contains(token_.text) || in_scope(*pattern, token_.text))) {
      fail(fmt::format("AS needs a new variable, and ?{} is already in use", token_.text));
    }
    const auto* plain = named ? nullptr : value->as<Variable>();
    const Variable key = named ? variable() : plain != nullptr ? *plain : hidden_variable('k');
    if (plain == nullptr) pattern = checked(Extend{pattern, key, value});
    if (seen.insert(key).second) keys.push_back(key);
    if (bracketed) expect(")");
  } while (at(Token::Kind::Variable) || at_constraint());
  return keys;
}

std::vector<OrderKey> Grammar::order_keys() {
  expect("BY");
  std::vector<OrderKey> keys;
  do {
    const bool descending = at("DESC");
    if ((accept("ASC") || accept("DESC")) && !at("(")) expected("'('");
    keys.push_back({at(Token::Kind::Variable) ? primary() : constraint(), descending});
  } while (at("ASC") || at("DESC") || at(Token::Kind::Variable) || at_constraint());
  return keys;
}

void Grammar::limit_and_offset(Modifiers& modifiers) {
  if (accept("LIMIT")) modifiers.limit = row_count();
  if (accept("OFFSET")) modifiers.offset = row_count();
  if (!modifiers.limit && accept("LIMIT")) modifiers.limit = row_count();
}

uint64_t Grammar::row_count() {
  if (!at(Token::Kind::Integer) || !rdf::is_digit(token_.text.front())) expected("a number of rows");
  const std::string digits = advance();
  uint64_t count = UINT64_MAX;  // A larger number leaves this, which no answer reaches.
  std::from_chars(digits.data(), digits.data() + digits.size(), count);
  return count;
}

PatternPtr Grammar::ordered(const Modifiers& modifiers) const {
  return modifiers.order.empty() ? modifiers.pattern : checked(OrderBy{modifiers.pattern, modifiers.order});
}

PatternPtr Grammar::sliced(PatternPtr pattern, const Modifiers& modifiers) const {
  if (modifiers.offset == 0 && !modifiers.limit) return pattern;
  return checked(Slice{std::move(pattern), modifiers.offset, modifiers.limit});
}

PatternPtr Grammar::modified(PatternPtr pattern) {
  const Modifiers found = modifiers(std::move(pattern), {});
  return sliced(ordered(found), found);
}

}  // namespace weft::sparql
