#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "rdf/batch.h"
#include "sparql/expression.h"

/// The algebra of SPARQL 1.1, section 18.
namespace weft::sparql {

/// A position of a pattern: a variable or a constant.
class Slot {
 public:
  Slot() = default;
  explicit Slot(Variable variable) : value_(std::move(variable)) {}
  explicit Slot(rdf::OwnedTerm term) : value_(std::move(term)) {}

  /// Each is null when the slot holds the other.
  const Variable* variable() const { return std::get_if<Variable>(&value_); }
  const rdf::OwnedTerm* term() const { return std::get_if<rdf::OwnedTerm>(&value_); }
  friend bool operator==(const Slot&, const Slot&) = default;

 private:
  std::variant<Variable, rdf::OwnedTerm> value_;
};

/// The parser names the variables that it invents "#b1" (a blank node in a pattern), "#a1" (an aggregate) and "#k1"
/// (an unnamed grouping key). No query can spell these, and `SELECT *` leaves them out.
inline bool is_hidden(const Variable& variable) { return variable.starts_with('#'); }

struct TriplePattern {
  Slot subject, predicate, object;
  /// The parser leaves this empty, meaning the active graph. The planner moves GRAPH here before it asks a source.
  std::optional<Slot> graph;

  VariableSet variables() const;
  /// Subject, predicate, object, and the graph if there is one.
  std::vector<Slot*> slots();
  std::vector<const Slot*> slots() const;
  friend bool operator==(const TriplePattern&, const TriplePattern&) = default;
};

struct Path {
  enum class Kind : uint8_t { Link, Inverse, Sequence, Alternative, ZeroOrOne, ZeroOrMore, OneOrMore, Negated };
  Kind kind = Kind::Link;
  rdf::OwnedTerm iri;  // Of a Link.
  /// Two or more for Sequence and Alternative. For Negated, any number of Links and Inverses of Links.
  std::vector<Path> parts;
};

/// With no triples: the one empty solution.
struct Bgp {
  std::vector<TriplePattern> triples;
};
/// Never a lone Link, which is a triple pattern.
struct PathPattern {
  Slot subject;
  Path path;
  Slot object;
};
struct Join {
  std::vector<PatternPtr> operands;
};
struct Union {
  std::vector<PatternPtr> operands;
};
struct LeftJoin {
  PatternPtr left, right;
  ExprPtr condition;  // May be null.
};
struct Minus {
  PatternPtr left, right;
};
struct Filter {
  PatternPtr input;
  ExprPtr condition;
};
struct Extend {
  PatternPtr input;
  Variable variable;
  ExprPtr value;
};
struct Graph {
  Slot name;
  PatternPtr input;
};
struct Service {
  Slot address;
  PatternPtr input;
  bool silent = false;
};
struct Values {
  std::shared_ptr<const rdf::Batch> rows;  // UNDEF is an unbound cell.
};

struct Aggregate {
  enum class Kind : uint8_t { Count, Sum, Min, Max, Avg, Sample, GroupConcat };
  Variable result;
  Kind kind = Kind::Count;
  ExprPtr argument;  // Null for COUNT(*).
  bool distinct = false;
  std::string separator = " ";
};
/// Binds only its keys and the results of its aggregates. A key that is an expression is an Extend beneath it.
/// Without keys it gives one row even for no input.
struct Group {
  PatternPtr input;
  std::vector<Variable> keys;
  std::vector<Aggregate> aggregates;
};

/// Whether the aggregate is COUNT(*), or the same as that: the count of a variable that every row binds.
bool counts_rows(const Aggregate& aggregate, const Group& group);

struct OrderKey {
  ExprPtr value;
  bool descending = false;
};
struct OrderBy {
  PatternPtr input;
  std::vector<OrderKey> keys;
};
/// `SELECT *` is spelled out, in order of first appearance.
struct Project {
  PatternPtr input;
  std::vector<Variable> variables;
};
struct Distinct {
  PatternPtr input;
};
struct Reduced {
  PatternPtr input;
};
struct Slice {
  PatternPtr input;
  uint64_t offset = 0;
  std::optional<uint64_t> limit;
};

/// An immutable graph pattern. Make one with `make_pattern`, which derives the fields after `op`.
struct Pattern {
  using Op = std::variant<Bgp, PathPattern, Join, Union, LeftJoin, Minus, Filter, Extend, Graph, Service, Values, Group,
                          OrderBy, Project, Distinct, Reduced, Slice>;
  Op op;
  /// Bound in every solution. It may leave some out: an expression can fail, and so can a SERVICE SILENT.
  /// The variable that names a SERVICE is bound by it.
  VariableSet certain;
  /// Bound in some solution, at most. Includes `certain`.
  VariableSet possible;
  /// Written anywhere in it, in expressions and MINUS too, except those that a Project hides.
  VariableSet mentioned;
  /// False if any expression in it is not deterministic.
  bool deterministic = true;
  uint32_t depth = 1;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&op);
  }
};

PatternPtr make_pattern(Pattern::Op op);
/// Of one operand, each of these is that operand.
PatternPtr join_of(std::vector<PatternPtr> operands);
PatternPtr union_of(std::vector<PatternPtr> operands);
/// Null unless the pattern is a Bgp of one triple.
const TriplePattern* single_triple(const Pattern& pattern);

/// The graphs that FROM and FROM NAMED choose.
struct Dataset {
  std::vector<rdf::OwnedTerm> default_graphs, named_graphs;
};

using Prefixes = std::map<std::string, std::string>;

struct Query {
  enum class Form : uint8_t { Select, Ask, Construct, Describe };
  Form form = Form::Select;
  /// With its solution modifiers. For SELECT: [Slice] [Distinct or Reduced] Project, from the top.
  PatternPtr pattern;
  /// The columns of a SELECT, in order.
  std::vector<Variable> variables;
  /// A hidden variable here is a blank node, fresh for each solution, and is not one of the pattern's.
  std::vector<TriplePattern> construct_template;
  /// `DESCRIBE *` is spelled out.
  std::vector<Slot> described;
  std::optional<Dataset> dataset;
  /// Every IRI above is already resolved. These serve IRI() and output that abbreviates.
  std::string base;
  Prefixes prefixes;
};

/// For std::visit with one lambda an alternative.
template <class... Lambdas>
struct Overloaded : Lambdas... {
  using Lambdas::operator()...;
};
template <class... Lambdas>
Overloaded(Lambdas...) -> Overloaded<Lambdas...>;

}  // namespace weft::sparql
