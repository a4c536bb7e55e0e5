#pragma once

#include "federation/sql/translation/sql_term.h"
#include "sparql/expression.h"

/// The values of terms, as SPARQL compares and orders them.
namespace weft::federation::sql {

/// One variant of a term, or several that SQL can treat as one, seen as a value.
struct Operand {
  enum class Kind : uint8_t {
    Node,  // An IRI or a blank node.
    LangString,
    String,
    Number,  // An integer or a decimal.
    Double,
    Boolean,
    Date,
    DateTime,
    ZonedDateTime,
    Opaque,  // SQL does not know its value.
  };

  Kind kind = Kind::Opaque;
  Variant variant;
  /// NULL where the variant is not present. Empty for a Node, a text or an Opaque.
  Sql value;
  /// Conditions that all hold for a well-typed literal. A value that is below another needs no test of
  /// `below_greatest`.
  Sql above_least = Sql::kTrue, below_greatest = Sql::kTrue, sound = Sql::kTrue;

  Sql is_valid() const { return all_of({variant.present.holds, above_least, below_greatest, sound}); }
};

Operand operand_of(const Variant& variant, const Dialect& dialect);
std::vector<Operand> operands_of(const SqlTerm& term, const Dialect& dialect);

/// `function` is Equal, Less or LessOrEqual.
Truth compare(sparql::Function function, const SqlTerm& a, const SqlTerm& b, const Dialect& dialect);
Truth effective_boolean_value(const SqlTerm& term, const Dialect& dialect);
/// A value that SQL orders as SPARQL does the term, but for ill-typed literals, whose place SPARQL leaves open.
/// It is NULL where the term is unbound.
Sql sort_key(const SqlTerm& term, const Dialect& dialect);

}  // namespace weft::federation::sql
