#include "sparql/syntax/spellings.h"

#include <algorithm>
#include <array>

namespace weft::sparql {
namespace {

using enum Function;
constexpr size_t kAny = Spelling::kAny;

// Operators come first. Of two spellings of a function, the first is printed.
constexpr auto kSpellings = std::to_array<Spelling>({
    {Or, "||", 2, kAny, Precedence::Or},
    {And, "&&", 2, kAny, Precedence::And},
    {Equal, "=", 2, 2, Precedence::Relational},
    {NotEqual, "!=", 2, 2, Precedence::Relational},
    {Less, "<", 2, 2, Precedence::Relational},
    {LessOrEqual, "<=", 2, 2, Precedence::Relational},
    {Greater, ">", 2, 2, Precedence::Relational},
    {GreaterOrEqual, ">=", 2, 2, Precedence::Relational},
    {In, "IN", 1, kAny, Precedence::Relational},
    {Add, "+", 2, 2, Precedence::Additive},
    {Subtract, "-", 2, 2, Precedence::Additive},
    {Multiply, "*", 2, 2, Precedence::Multiplicative},
    {Divide, "/", 2, 2, Precedence::Multiplicative},
    {Not, "!", 1, 1, Precedence::Unary},
    {UnaryPlus, "+", 1, 1, Precedence::Unary},
    {UnaryMinus, "-", 1, 1, Precedence::Unary},
    // clang-format off
    {Bound, "BOUND"}, {If, "IF", 3, 3}, {Coalesce, "COALESCE", 0, kAny}, {SameTerm, "SAMETERM", 2, 2},
    {IsIri, "ISIRI"}, {IsIri, "ISURI"}, {IsBlank, "ISBLANK"}, {IsLiteral, "ISLITERAL"}, {IsNumeric, "ISNUMERIC"},
    {Str, "STR"}, {Lang, "LANG"}, {Datatype, "DATATYPE"}, {Iri, "IRI"}, {Iri, "URI"}, {Bnode, "BNODE", 0, 1},
    {StrDt, "STRDT", 2, 2}, {StrLang, "STRLANG", 2, 2}, {Uuid, "UUID", 0, 0}, {StrUuid, "STRUUID", 0, 0},
    {StrLen, "STRLEN"}, {SubStr, "SUBSTR", 2, 3}, {UCase, "UCASE"}, {LCase, "LCASE"},
    {StrStarts, "STRSTARTS", 2, 2}, {StrEnds, "STRENDS", 2, 2}, {Contains, "CONTAINS", 2, 2},
    {StrBefore, "STRBEFORE", 2, 2}, {StrAfter, "STRAFTER", 2, 2}, {EncodeForUri, "ENCODE_FOR_URI"},
    {Concat, "CONCAT", 0, kAny}, {LangMatches, "LANGMATCHES", 2, 2}, {Regex, "REGEX", 2, 3}, {Replace, "REPLACE", 3, 4},
    {Abs, "ABS"}, {Round, "ROUND"}, {Ceil, "CEIL"}, {Floor, "FLOOR"}, {Rand, "RAND", 0, 0},
    {Now, "NOW", 0, 0}, {Year, "YEAR"}, {Month, "MONTH"}, {Day, "DAY"}, {Hours, "HOURS"}, {Minutes, "MINUTES"},
    {Seconds, "SECONDS"}, {Timezone, "TIMEZONE"}, {Tz, "TZ"},
    {Md5, "MD5"}, {Sha1, "SHA1"}, {Sha256, "SHA256"}, {Sha384, "SHA384"}, {Sha512, "SHA512"},
    {EqualityKey, "equality_key"},  // In lower case, which the parser never looks up.
    // clang-format on
});

// Indexed by Aggregate::Kind.
constexpr std::array<std::string_view, 7> kAggregates = {"COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT"};

}  // namespace

const Spelling& spelling_of(Function function) { return *std::ranges::find(kSpellings, function, &Spelling::function); }

const Spelling* find_spelling(std::string_view text, Precedence precedence) {
  const auto* found = std::ranges::find_if(
      kSpellings, [&](const Spelling& spelling) { return spelling.precedence == precedence && spelling.text == text; });
  return found == kSpellings.end() ? nullptr : found;
}

std::string_view spelling_of(Aggregate::Kind kind) { return kAggregates[static_cast<size_t>(kind)]; }

std::optional<Aggregate::Kind> find_aggregate(std::string_view text) {
  const auto* found = std::ranges::find(kAggregates, text);
  if (found == kAggregates.end()) return std::nullopt;
  return static_cast<Aggregate::Kind>(found - kAggregates.begin());
}

}  // namespace weft::sparql
