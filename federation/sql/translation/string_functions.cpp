#include "federation/sql/translation/string_functions.h"

#include "federation/sql/translation/operand.h"
#include "federation/sql/translation/term_identity.h"

namespace weft::federation::sql {
namespace {

using Kind = Operand::Kind;
using sparql::Function;

constexpr size_t kMaxPatternBytes = 1000;
constexpr size_t kMaxWildcards = 4;
constexpr int64_t kMaxPosition = 1'000'000'000;

/// Texts, with any text between each two.
using Wildcards = std::vector<std::string>;

rdf::Term constant_of(const SqlTerm& term, rdf::TermType type) {
  require(term.certain && term.variants.size() == 1 && term.variants[0].form->constant->type() == type);
  return term.variants[0].form->constant.get();
}

struct Text {
  Sql sql;
  bool nullable = false;
};

/// NULL where the term is of none of the `kinds`.
Text text_among(const SqlTerm& term, std::initializer_list<Kind> kinds, const Dialect& dialect) {
  std::vector<Sql> texts;
  for (const Variant& variant : term.variants) {
    const Kind kind = operand_of(variant, dialect).kind;
    if (kinds.size() == 0 || std::ranges::count(kinds, kind) != 0) {
      texts.push_back(text_of(variant, dialect));
    } else {
      require(kind != Kind::LangString &&
              (variant.is_constant() || kind == Kind::Node || !variant.form->datatype.empty()));
    }
  }
  require(!texts.empty());
  return {coalesce(texts), !term.certain || texts.size() < term.variants.size()};
}

/// Only for a regular expression of plain text, anchors and, where a dot matches line ends too, ".*".
Wildcards wildcards_of(std::string_view regex, std::string_view flags) {
  constexpr std::string_view kSpecial = ".\\?*+{}()[]|^$";
  require(flags.empty() || flags == "s");
  Wildcards texts(regex.starts_with('^') ? 1 : 2);
  for (regex.remove_prefix(2 - texts.size()); !regex.empty(); regex.remove_prefix(1)) {
    if (regex == "$") return texts;
    if (regex.starts_with(".*") && flags == "s") {
      regex.remove_prefix(1);
      texts.emplace_back();
      continue;
    }
    const bool escaped = regex.size() > 1 && regex[0] == '\\';
    regex.remove_prefix(escaped ? 1 : 0);
    require((kSpecial.find(regex[0]) != std::string_view::npos) == escaped);
    texts.back() += regex[0];
  }
  texts.emplace_back();
  return texts;
}

Sql matches_by_position(const Sql& text, const Wildcards& wildcards, const Dialect& dialect) {
  const bool at_start = wildcards.size() == 2;
  require(wildcards.back().empty() && (at_start || (wildcards.size() == 3 && wildcards[0].empty())));
  return compose(at_start ? "{} = 1" : "{} > 0",
                 {in_dialect(dialect.position, {text, text_value(wildcards[at_start ? 0 : 1])})});
}

Sql matches(const Sql& text, const Wildcards& wildcards, const Dialect& dialect) {
  if (dialect.like.empty()) return matches_by_position(text, wildcards, dialect);
  std::string pattern;
  for (const std::string& part : wildcards) {
    if (&part != wildcards.data()) pattern += '%';
    for (const char c : part) pattern += c == '%' || c == '_' || c == '!' ? std::string{'!', c} : std::string{c};
  }
  require(pattern.size() <= kMaxPatternBytes && wildcards.size() <= kMaxWildcards + 1);
  return in_dialect(dialect.like, {text, text_value(pattern)});
}

Sql finds(Function function, const Sql& text, const std::vector<SqlTerm>& arguments, const Dialect& dialect) {
  const std::string part(constant_of(arguments[1], rdf::TermType::String).text());
  switch (function) {
    case Function::Contains: return matches(text, {"", part, ""}, dialect);
    case Function::StrStarts: return matches(text, {part, ""}, dialect);
    case Function::StrEnds: return matches(text, {"", part}, dialect);
    default: break;
  }
  const std::string_view flags = arguments.size() > 2 ? constant_of(arguments[2], rdf::TermType::String).text() : "";
  return matches(text, wildcards_of(part, flags), dialect);
}

SqlTerm string_term(const Text& text, const Dialect& dialect) {
  Column type = computed_type(ValueType::Text);
  type.sorts_by_prefix = dialect.sorts_by_prefix;
  return SqlTerm::computed({text.sql, type}, text.nullable);
}

SqlTerm substring(const std::vector<SqlTerm>& arguments, const Dialect& dialect) {
  const auto position = [&](size_t index) {
    const int64_t number = constant_of(arguments[index], rdf::TermType::SmallInteger).small_integer();
    require(number >= 1 && number <= kMaxPosition);
    return std::to_string(number);
  };
  Text text = text_among(arguments[0], {Kind::String}, dialect);
  text.sql = in_dialect(dialect.substring,
                        {text.sql, position(1), arguments.size() > 2 ? position(2) : std::to_string(kMaxPosition)});
  return string_term(text, dialect);
}

/// In MariaDB the texts are bytes, and so all three functions count those.
SqlTerm text_beside(Function function, const std::vector<SqlTerm>& arguments, const Dialect& dialect) {
  require(!dialect.substring.empty());
  Text text = text_among(arguments[0], {Kind::String}, dialect);
  const Sql mark = text_value(constant_of(arguments[1], rdf::TermType::String).text());
  text.sql = compose(function == Function::StrBefore
                         ? "substr({0}, 1, greatest({1} - 1, 0))"
                         : "CASE WHEN {1} > 0 THEN substr({0}, {1} + length({2})) WHEN {1} = 0 THEN {3} END",
                     {text.sql, in_dialect(dialect.position, {text.sql, mark}), mark, text_value("")});
  return string_term(text, dialect);
}

SqlTerm concatenate(const std::vector<SqlTerm>& arguments, const Dialect& dialect) {
  Text all;
  for (const SqlTerm& argument : arguments) {
    const Text text = text_among(argument, {Kind::String}, dialect);
    all.sql = all.sql.empty() ? text.sql : in_dialect(dialect.concatenation, {all.sql, text.sql});
    all.nullable |= text.nullable;
  }
  require(!all.sql.empty());
  return string_term(all, dialect);
}

}  // namespace

Truth search_text(Function function, const std::vector<SqlTerm>& arguments, const Dialect& dialect) {
  const Text text = text_among(arguments[0], {Kind::String, Kind::LangString}, dialect);
  const Sql found = finds(function, text.sql, arguments, dialect);
  // In GROUP BY and DISTINCT, MariaDB takes NOT LIKE for the same key as LIKE.
  return {found, compose("({}) = FALSE", {found}), !text.nullable};
}

SqlTerm text_function(Function function, const std::vector<SqlTerm>& arguments, const Dialect& dialect) {
  if (function == Function::Str) return string_term(text_among(arguments[0], {}, dialect), dialect);
  if (function == Function::Concat) return concatenate(arguments, dialect);
  if (function == Function::SubStr) return substring(arguments, dialect);
  if (function != Function::StrLen) return text_beside(function, arguments, dialect);
  const Text text = text_among(arguments[0], {Kind::String, Kind::LangString}, dialect);
  return SqlTerm::computed({in_dialect(dialect.length, {text.sql}), computed_type(ValueType::Integer)}, text.nullable);
}

SqlTerm concatenate_group(const sparql::Aggregate& aggregate, const SqlTerm& argument, const Dialect& dialect) {
  // Terms with the same text may differ in their language.
  require(!aggregate.distinct || argument.variants.size() == 1);
  const Text each = text_among(argument, {Kind::String, Kind::LangString}, dialect);
  const Sql values = compose(aggregate.distinct ? "DISTINCT {}" : "{}", {each.sql});
  const Sql all =
      compose("COALESCE({}, '')", {in_dialect(dialect.text_list, {values, text_value(aggregate.separator)})});
  return string_term({each.nullable ? when(compose("count({}) = count(*)", {each.sql}), all) : all, each.nullable},
                     dialect);
}

}  // namespace weft::federation::sql
