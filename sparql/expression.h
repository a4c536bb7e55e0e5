#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "rdf/arena.h"
#include "sparql/variable_set.h"

namespace weft::sparql {

using ExprPtr = std::shared_ptr<const struct Expr>;
using PatternPtr = std::shared_ptr<const struct Pattern>;

/// The operators and built-in functions of SPARQL 1.1, section 17. Or and And take two or more arguments. In takes
/// the value, then the candidates. NOT IN and NOT EXISTS are Not around In and Exists.
enum class Function : uint8_t {
  // clang-format off
  Or, And, Not, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, In,
  Add, Subtract, Multiply, Divide, UnaryPlus, UnaryMinus,
  Bound, If, Coalesce, SameTerm,
  IsIri, IsBlank, IsLiteral, IsNumeric, Str, Lang, Datatype, Iri, Bnode, StrDt, StrLang, Uuid, StrUuid,
  StrLen, SubStr, UCase, LCase, StrStarts, StrEnds, Contains, StrBefore, StrAfter, EncodeForUri, Concat,
  LangMatches, Regex, Replace,
  Abs, Round, Ceil, Floor, Rand,
  Now, Year, Month, Day, Hours, Minutes, Seconds, Timezone, Tz,
  Md5, Sha1, Sha256, Sha384, Sha512,
  EqualityKey,  // Of plans alone: rdf::xsd::equality_key of a value and a precision.
  // clang-format on
};

struct Call {
  Function function;
  std::vector<ExprPtr> arguments;
};

/// A function named by an IRI: an XSD cast, or an extension.
struct NamedCall {
  std::string iri;
  std::vector<ExprPtr> arguments;
  bool distinct = false;
};

struct Exists {
  PatternPtr pattern;
};

/// An immutable expression. Make one with `make_expr`, which derives the fields after `op`.
struct Expr {
  using Op = std::variant<Variable, rdf::OwnedTerm, Call, NamedCall, Exists>;
  Op op;
  /// Every variable whose value may matter, those that an EXISTS mentions included.
  VariableSet variables;
  bool has_exists = false;
  /// False if two evaluations on one solution mapping may differ (RAND, UUID, STRUUID, BNODE). NOW is deterministic.
  bool deterministic = true;
  uint32_t depth = 1;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&op);
  }
};

ExprPtr make_expr(Expr::Op op);
ExprPtr make_call(Function function, std::vector<ExprPtr> arguments);
/// The operands of `expr` if it is an And, at any depth, or else `expr` alone. Nothing for null.
std::vector<ExprPtr> conjuncts(const ExprPtr& expr);
/// The And of `conditions`; the condition itself if there is one, and null if there is none.
ExprPtr conjunction(std::vector<ExprPtr> conditions);
/// The Or of one or more conditions.
ExprPtr disjunction(std::vector<ExprPtr> conditions);

}  // namespace weft::sparql
