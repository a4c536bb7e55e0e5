#include "federation/sql/scans/filter_pushdown.h"

#include <algorithm>

#include "federation/sql/iri_safe.h"
#include "federation/sql/scans/term_search.h"
#include "federation/sql/spelling.h"
#include "rdf/iri.h"
#include "rdf/unicode.h"

namespace weft::federation::sql {
namespace {

using sparql::Function;

/// What all the filters of a statement may bind, so that keys have room.
constexpr size_t kMaxFilterValues = 2000;
constexpr size_t kMaxConditions = 100;
/// Up to here, every integer is a double too.
constexpr int64_t kLargestExactInteger = int64_t{1} << 53;

struct Sign {
  Function function;
  std::string_view text, mirrored;
};
constexpr Sign kSigns[] = {{Function::Equal, "=", "="},
                           {Function::Less, "<", ">"},
                           {Function::LessOrEqual, "<=", ">="},
                           {Function::Greater, ">", "<"},
                           {Function::GreaterOrEqual, ">=", "<="}};

/// A call of one variable and constants.
struct Test {
  Function function;
  SymbolicTerm term;
  std::vector<rdf::Term> constants;
  bool variable_first = true;
};

std::optional<Test> as_test(const Branch& branch, const sparql::Expr& filter) {
  const auto* call = filter.as<sparql::Call>();
  if (call == nullptr) return std::nullopt;
  Test test{call->function};
  for (const sparql::ExprPtr& argument : call->arguments) {
    const auto* variable = argument->as<rdf::Variable>();
    if (const auto* constant = argument->as<rdf::OwnedTerm>()) {
      test.constants.push_back(constant->get());
    } else if (variable != nullptr && test.term.form == nullptr && branch.bindings.contains(*variable)) {
      test.term = branch.bindings.at(*variable);
      test.variable_first = test.constants.empty();
    } else {
      return std::nullopt;
    }
  }
  return test.term.form != nullptr ? std::optional(test) : std::nullopt;
}

/// Whether the test passes only if the variable is the very same term as one of the constants.
bool is_identity(const Test& test) {
  const auto equals_only_itself = [](rdf::Term term) { return term.is_iri() || term.type() == rdf::TermType::String; };
  const bool by_value = test.function == Function::Equal || (test.function == Function::In && test.variable_first);
  return test.function == Function::SameTerm || (by_value && std::ranges::all_of(test.constants, equals_only_itself));
}

/// The column, if the term is a literal of nothing but its value.
const Column* plain_column(const TermTemplate& form) {
  const bool plain =
      form.kind == TermKind::Literal && form.columns.size() == 1 && form.texts[0].empty() && form.texts[1].empty();
  return plain ? form.columns[0] : nullptr;
}

/// The constant as a value that SQL orders among the column's just as SPARQL does.
std::optional<RawValue> ordered_value(const Column& column, rdf::Term constant) {
  if (column.lacks_affinity || !column.searchable) return std::nullopt;
  const bool numeric =
      column.type == ValueType::Integer || column.type == ValueType::Decimal || column.type == ValueType::Double;
  if (constant.type() == rdf::TermType::SmallInteger) {
    const int64_t number = constant.small_integer();
    return numeric && number > -kLargestExactInteger && number < kLargestExactInteger ? std::optional<RawValue>(number)
                                                                                      : std::nullopt;
  }
  const bool ordered = column.type == ValueType::Decimal || column.type == ValueType::Date ||
                       column.type == ValueType::DateTime || column.type == ValueType::ZonedDateTime;
  if (!ordered || !column.strict || constant.datatype() != natural_datatype(column.type)) return std::nullopt;
  std::string spelling;
  if (column.type == ValueType::Decimal) append_decimal(spelling, constant.text());
  const auto values = values_spelled(column, spelling.empty() ? constant.text() : spelling);
  return values && values->size() == 1 ? std::optional(values->front()) : std::nullopt;
}

std::optional<Condition> as_comparison(const Test& test, const Column& column) {
  const Sign* sign = std::ranges::find(kSigns, test.function, &Sign::function);
  if (sign == std::end(kSigns) || test.term->datatype != natural_datatype(column.type)) return std::nullopt;
  const std::optional<RawValue> value = ordered_value(column, test.constants[0]);
  if (!value) return std::nullopt;
  return Comparison{test.term.column(0), test.variable_first ? sign->text : sign->mirrored, *value};
}

std::optional<Condition> as_text_search(const Test& test, const Column& column) {
  const bool searches = test.function == Function::Contains || test.function == Function::StrStarts;
  if (!searches || !test.variable_first || column.type != ValueType::Text || column.equality != Equality::Exact)
    return std::nullopt;
  const auto values = values_spelled(column, test.constants[0].text());
  if (!values || values->empty() || test.constants[0].text().empty()) return std::nullopt;
  return ContainsText{test.term.column(0), std::string(test.constants[0].text()), test.function == Function::StrStarts};
}

/// STRSTARTS(STR(?x), "text"), where ?x is an IRI.
struct IriStart {
  SymbolicTerm term;
  std::string_view wanted;

  bool fits(std::string_view known) const { return known.starts_with(wanted) || wanted.starts_with(known); }
  bool fits_after_base() const { return term->checks_iri && fits(term->base + term->texts[0]); }
};

std::optional<IriStart> as_iri_start(const Branch& branch, const sparql::Expr& filter) {
  const auto* call = filter.as<sparql::Call>();
  if (call == nullptr || call->function != Function::StrStarts) return std::nullopt;
  const auto* start = call->arguments[1]->as<rdf::OwnedTerm>();
  const std::optional<Test> spelled = as_test(branch, *call->arguments[0]);
  if (start == nullptr || (*start)->type() != rdf::TermType::String) return std::nullopt;
  if (!spelled || spelled->function != Function::Str || spelled->term->kind != TermKind::Iri) return std::nullopt;
  return spelled->term->is_opaque() ? std::nullopt : std::optional(IriStart{spelled->term, (*start)->text()});
}

/// Whether the filter wants an IRI to begin with other text than its template does.
bool asks_for_another_start(const Branch& branch, const sparql::Expr& filter) {
  const std::optional<IriStart> start = as_iri_start(branch, filter);
  if (!start) return false;
  if (start->term->is_constant()) return !start->term->constant->text().starts_with(start->wanted);
  return !start->fits(start->term->texts[0]) && !start->fits_after_base();
}

/// How a value begins whose IRI-safe form begins with `spelled`, which may end within a character.
std::string unescaped_start(std::string_view spelled) {
  const std::string_view before_escapes = spelled.substr(0, spelled.find('%'));
  if (spelled.size() < 3 || spelled.find('%', spelled.size() - 2) != std::string_view::npos) {
    return std::string(before_escapes);
  }
  const std::string text = unescape(spelled, '%');
  std::string respelled;
  append_iri_safe(respelled, text);
  return respelled == spelled ? text : std::string(before_escapes);
}

std::optional<Condition> as_digits_start(ColumnRef column, const std::string& digits) {
  if (column->lacks_affinity || digits.empty() || digits.find_first_not_of("-0123456789") != std::string::npos)
    return std::nullopt;
  return ContainsText{column, digits, true};
}

/// What is wanted past the start of the template, as a test of its first column.
std::optional<Condition> as_column_start(const IriStart& start) {
  const TermTemplate& form = *start.term.form;
  if (form.is_constant() || !start.wanted.starts_with(form.texts[0])) return std::nullopt;
  if (start.fits_after_base() && !form.base.empty() && !rdf::is_absolute_iri(form.texts[0])) return std::nullopt;
  if (form.texts[1].empty() && form.columns.size() > 1) return std::nullopt;
  std::string_view rest = start.wanted.substr(form.texts[0].size());
  // The value may end wherever the text after it could begin.
  if (!form.texts[1].empty()) rest = rest.substr(0, rest.find(form.texts[1].front()));
  const std::string text = form.iri_safe ? unescaped_start(rest) : std::string(rest);
  if (form.columns[0]->type == ValueType::Integer) return as_digits_start(start.term.column(0), text);
  if (!rdf::is_utf8(text)) return std::nullopt;
  return as_text_search({Function::StrStarts, start.term, {rdf::Term::string(text)}}, *form.columns[0]);
}

bool asks_for_another_kind(const Branch& branch, const sparql::Expr& filter) {
  const std::optional<Test> test = as_test(branch, filter);
  if (!test || test->term->is_opaque()) return false;
  const TermKind kind = test->term->kind;
  return (test->function == Function::IsIri && kind != TermKind::Iri) ||
         (test->function == Function::IsBlank && kind != TermKind::Blank) ||
         (test->function == Function::IsLiteral && kind != TermKind::Literal);
}

/// The operands of an Or, or else the filter alone, without those that the branch's templates rule out.
std::vector<sparql::ExprPtr> possible_alternatives(const Branch& branch, const sparql::ExprPtr& filter) {
  const auto* call = filter->as<sparql::Call>();
  std::vector<sparql::ExprPtr> all =
      call != nullptr && call->function == Function::Or ? call->arguments : std::vector{filter};
  std::erase_if(all, [&](const sparql::ExprPtr& alternative) {
    return asks_for_another_start(branch, *alternative) || asks_for_another_kind(branch, *alternative);
  });
  return all;
}

class Pushdown {
 public:
  explicit Pushdown(const Dialect& dialect) : dialect_(dialect) {}

  /// False if no solution can pass.
  bool push(const Test& test) {
    if (is_identity(test)) return push_identity(test);
    const Column* column = plain_column(*test.term.form);
    if (column != nullptr && test.function == Function::In) push_values(test, *column);
    if (column == nullptr || test.constants.size() != 1) return true;
    std::optional<Condition> condition = as_comparison(test, *column);
    if (!condition) condition = as_text_search(test, *column);
    if (condition) conditions.push_back(std::move(*condition));
    return true;
  }

  void push(const IriStart& start) {
    if (dialect_.position.empty()) return;
    if (std::optional<Condition> condition = as_column_start(start)) conditions.push_back(std::move(*condition));
  }

  std::vector<Condition> conditions;

 private:
  bool has_room_for(size_t values) const {
    return values_ + values <= std::min(kMaxFilterValues, dialect_.max_key_values);
  }

  void push_values(const Test& test, const Column& column) {
    if (!test.variable_first || test.constants.empty() || !has_room_for(test.constants.size()) ||
        test.term->datatype != natural_datatype(column.type))
      return;
    OneOf listed{{test.term.column(0)}};
    for (const rdf::Term constant : test.constants) {
      const std::optional<RawValue> value = ordered_value(column, constant);
      if (!value) return;
      listed.values.push_back(*value);
    }
    values_ += listed.values.size();
    conditions.emplace_back(std::move(listed));
  }

  bool push_identity(const Test& test) {
    TermSearch search({test.term});
    bool possible = false;
    for (const rdf::Term& constant : test.constants) {
      const TermSearch::Outcome outcome = search.add({&constant, 1});
      if (outcome == TermSearch::Outcome::Unsearchable || !has_room_for(search.condition().values.size()) ||
          search.bytes() > dialect_.max_key_bytes)
        return true;
      possible = possible || outcome == TermSearch::Outcome::Added;
    }
    values_ += search.condition().values.size();
    if (!search.condition().values.empty()) conditions.emplace_back(search.condition());
    return possible;
  }

  const Dialect& dialect_;
  size_t values_ = 0;
};

}  // namespace

std::optional<std::vector<Condition>> push_filters(const Branch& branch, std::span<const sparql::ExprPtr> filters,
                                                   const Dialect& dialect) {
  Pushdown pushdown(dialect);
  for (const sparql::ExprPtr& filter : filters) {
    for (const sparql::ExprPtr& part : sparql::conjuncts(filter)) {
      const std::vector<sparql::ExprPtr> alternatives = possible_alternatives(branch, part);
      if (alternatives.empty()) return std::nullopt;
      if (alternatives.size() > 1 || pushdown.conditions.size() >= kMaxConditions) continue;
      if (const std::optional<IriStart> start = as_iri_start(branch, *alternatives.front())) pushdown.push(*start);
      const std::optional<Test> test = as_test(branch, *alternatives.front());
      if (test && !pushdown.push(*test)) return std::nullopt;
    }
  }
  return std::move(pushdown.conditions);
}

}  // namespace weft::federation::sql
