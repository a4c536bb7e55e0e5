#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sparql/parser.h"
#include "sparql/syntax/join_builder.h"
#include "sparql/syntax/lexer.h"
#include "sparql/syntax/spellings.h"

namespace weft::sparql {

/// Recursive descent over the grammar of section 19.8, translating as section 18.2 says. It reads one query.
class Grammar {
 public:
  Grammar(std::string_view text, const ParseOptions& options);

  Query query();

 private:
  struct Verb {
    std::optional<Variable> variable;
    Path path;
  };
  /// Where triples go. A template takes no paths, and has no limit.
  struct Triples {
    JoinBuilder& join;
    bool is_template = false;
  };
  struct GroupParts {
    PatternPtr pattern;
    std::vector<ExprPtr> filters;
  };
  struct SelectItem {
    Variable variable;
    ExprPtr value;  // Null for a plain variable.
    size_t offset = 0;
  };
  /// What follows WHERE's group.
  struct Modifiers {
    /// Grouped, filtered by HAVING and joined with VALUES.
    PatternPtr pattern;
    bool grouped = false;
    std::vector<OrderKey> order;
    uint64_t offset = 0;
    std::optional<uint64_t> limit;
  };
  struct BlankLabel {
    Variable variable;
    size_t block = 0;
  };

  // read_tokens.cpp
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view keyword) const { return at(Token::Kind::Keyword) && token_.text == keyword; }
  /// Returns the token's text. It counts brackets, and so bounds all recursion.
  std::string advance();
  bool accept(std::string_view keyword);
  void expect(std::string_view keyword);
  [[noreturn]] void fail(std::string_view message) const { source_.fail(token_.offset, message); }
  [[noreturn]] void expected(std::string_view what) const;
  /// On a usual slip that the next token shows. It begins with "; ", or is empty.
  std::string_view advice() const;
  PatternPtr checked(Pattern::Op op) const;
  ExprPtr checked_expr(Expr::Op op) const;
  void check_depth(size_t depth) const;
  void check_size(const JoinBuilder& join) const;

  // read_terms.cpp
  bool at_iri() const { return at(Token::Kind::Iri) || at(Token::Kind::PrefixedName); }
  bool at_number() const;
  bool at_constant() const;
  std::string iri();
  rdf::Term constant(rdf::Arena& arena);
  rdf::OwnedTerm constant();
  Variable variable();
  Slot variable_or_iri();
  Variable hidden_variable(char kind);
  Variable labelled_blank();
  PatternPtr data_block();
  void data_row(rdf::Batch& rows, rdf::Arena& arena, bool bracketed);

  // read_triples.cpp
  bool at_triples() const;
  bool at_verb() const;
  void triples(Triples out);
  void property_list(const Slot& subject, Triples out);
  Verb verb(Triples out);
  Slot node(Triples out);
  Slot collection(Triples out);
  void add_triple(TriplePattern triple, Triples out) const;
  void add_path(const Slot& subject, const Path& path, const Slot& object, Triples out);
  Path path();
  Path path_sequence();
  Path path_step();
  Path negated_set();
  Path link();
  std::vector<TriplePattern> triples_template();

  // read_patterns.cpp
  PatternPtr group();
  GroupParts group_parts();
  void group_element(JoinBuilder& join);
  PatternPtr group_or_union();
  PatternPtr bind(PatternPtr input);
  PatternPtr filtered(PatternPtr input, std::vector<ExprPtr> conditions) const;

  // read_expressions.cpp
  ExprPtr expression() { return chain(Function::Or); }
  ExprPtr chain(Function function);
  ExprPtr relational();
  ExprPtr additive();
  ExprPtr multiplicative();
  ExprPtr unary();
  ExprPtr primary();
  const Spelling* spelling_here(Precedence precedence) const;
  bool at_constraint() const;
  ExprPtr constraint();
  ExprPtr iri_or_call();
  ExprPtr built_in_call(const Spelling& spelling);
  ExprPtr aggregate(Aggregate::Kind kind);
  /// After the opening parenthesis.
  void rest_of_list(std::vector<ExprPtr>& list);

  // read_query.cpp
  void prologue();
  void construct(Query& query);
  void describe(Query& query);
  std::optional<Dataset> dataset();
  PatternPtr where();
  /// `query` is null for a sub-select.
  PatternPtr select(Query* query);
  std::vector<SelectItem> select_items();
  std::vector<Variable> project(const std::vector<SelectItem>& items, Modifiers& modifiers) const;
  std::vector<Variable> visible_variables(const Pattern& pattern, size_t first_use) const;

  // read_modifiers.cpp
  Modifiers modifiers(PatternPtr pattern, std::vector<Aggregate> aggregates);
  std::vector<Variable> group_keys(PatternPtr& pattern);
  std::vector<OrderKey> order_keys();
  void limit_and_offset(Modifiers& modifiers);
  uint64_t row_count();
  PatternPtr ordered(const Modifiers& modifiers) const;
  PatternPtr sliced(PatternPtr pattern, const Modifiers& modifiers) const;
  /// For the query forms that select nothing.
  PatternPtr modified(PatternPtr pattern);

  QueryText source_;
  Lexer lexer_;
  Token token_;
  size_t nesting_ = 0;
  std::string base_;
  Prefixes prefixes_;
  /// Every use of a variable so far, which gives `*` its order.
  std::vector<Variable> uses_;
  size_t hidden_count_ = 0;
  size_t operand_count_ = 0, exists_count_ = 0;
  std::map<std::string, BlankLabel> blank_labels_;
  /// Numbers the basic graph pattern that is being read.
  size_t block_ = 0, block_count_ = 0;
  /// Where aggregates go; null where none is allowed.
  std::vector<Aggregate>* aggregates_ = nullptr;
};

}  // namespace weft::sparql
