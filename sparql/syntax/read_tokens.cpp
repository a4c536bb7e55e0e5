#include <fmt/core.h>

#include <utility>

#include "sparql/limits.h"
#include "sparql/syntax/grammar.h"

namespace weft::sparql {

Grammar::Grammar(std::string_view text, const ParseOptions& options)
    : source_(text, options.file),
      lexer_(source_),
      token_(lexer_.next()),
      base_(options.base),
      prefixes_(options.prefixes) {}

std::string Grammar::advance() {
  if ((at("{") || at("(") || at("[")) && ++nesting_ > kMaxNesting) {
    fail(fmt::format("brackets are nested deeper than the limit of {}", kMaxNesting));
  }
  if (at("}") || at(")") || at("]")) --nesting_;
  return std::exchange(token_, lexer_.next()).text;
}

bool Grammar::accept(std::string_view keyword) {
  if (!at(keyword)) return false;
  advance();
  return true;
}

void Grammar::expect(std::string_view keyword) {
  if (!accept(keyword)) expected(fmt::format("'{}'", keyword));
}

void Grammar::expected(std::string_view what) const {
  if (at(Token::Kind::End)) fail(fmt::format("expected {}, but the query ends here", what));
  constexpr size_t kShownCharacters = 40;
  const std::string_view found = source_.view().substr(token_.offset, token_.end - token_.offset);
  const size_t cut = rdf::skip_code_points(found, kShownCharacters).size();
  fail(fmt::format("expected {}, found '{}{}'{}", what, found.substr(0, found.size() - cut), cut > 0 ? "..." : "",
                   advice()));
}

std::string_view Grammar::advice() const {
  const std::string_view before = source_.view().substr(0, token_.offset);
  const std::string_view rest = source_.view().substr(token_.end);
  if (at("<")) return "; an IRI ends with '>' and holds no space and none of <\"{}|^`\\";
  if (at("/") && !before.empty() && rdf::is_alphanumeric(before.back()))
    return "; a prefixed name cannot hold '/', so write the whole IRI in <...>";
  if (at("=") && before.ends_with('=')) return "; equality is written =";
  if (at("AND") || at("OR")) return "; write && for AND, and || for OR";
  if (at(Token::Kind::LangTag) && token_.text == "prefix") return "; write PREFIX, with no '@' and no final '.'";
  const bool is_call = at(Token::Kind::Keyword) && rest.starts_with('(') && !at_constraint();
  return is_call && !at("FILTER") && !at("BIND") && !at("VALUES") ? "; SPARQL has no function of that name" : "";
}

PatternPtr Grammar::checked(Pattern::Op op) const {
  PatternPtr pattern = make_pattern(std::move(op));
  check_depth(pattern->depth);
  return pattern;
}

ExprPtr Grammar::checked_expr(Expr::Op op) const {
  ExprPtr expr = make_expr(std::move(op));
  check_depth(expr->depth);
  return expr;
}

void Grammar::check_depth(size_t depth) const {
  if (depth <= kMaxDepth) return;
  fail(
      fmt::format("the query is deeper than the limit of {}; each OPTIONAL, MINUS, BIND, AS and arithmetic operator "
                  "of a chain adds a level",
                  kMaxDepth));
}

void Grammar::check_size(const JoinBuilder& join) const {
  if (join.size() <= kMaxJoinOperands) return;
  fail(fmt::format("this group joins more patterns than the limit of {}", kMaxJoinOperands));
}

}  // namespace weft::sparql
