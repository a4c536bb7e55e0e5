#include "federation/sql/filter_pushdown.h"

#include <algorithm>

#include "federation/sql/spelling.h"
#include "federation/sql/term_search.h"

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

/// Whether the filter is STRSTARTS(STR(?x), "text"), and the template of ?x begins with other text.
bool asks_for_another_start(const Branch& branch, const sparql::Expr& filter) {
  const auto* call = filter.as<sparql::Call>();
  if (call == nullptr || call->function != Function::StrStarts) return false;
  const auto* start = call->arguments[1]->as<rdf::OwnedTerm>();
  const std::optional<Test> spelled = as_test(branch, *call->arguments[0]);
  if (start == nullptr || !spelled || spelled->function != Function::Str) return false;
  const TermTemplate& form = *spelled->term.form;
  if (form.kind != TermKind::Iri) return false;
  const std::string_view wanted = (*start)->text();
  if (form.is_constant()) return !form.constant->text().starts_with(wanted);
  const auto fits = [&](std::string_view known) { return known.starts_with(wanted) || wanted.starts_with(known); };
  const bool fits_after_base = form.checks_iri && fits(form.base + form.texts[0]);
  return !fits(form.texts[0]) && !fits_after_base;
}

/// The operands of an Or, or else the filter alone, without those that the branch's templates rule out.
std::vector<sparql::ExprPtr> possible_alternatives(const Branch& branch, const sparql::ExprPtr& filter) {
  const auto* call = filter->as<sparql::Call>();
  std::vector<sparql::ExprPtr> all =
      call != nullptr && call->function == Function::Or ? call->arguments : std::vector{filter};
  std::erase_if(all, [&](const sparql::ExprPtr& alternative) { return asks_for_another_start(branch, *alternative); });
  return all;
}

class Pushdown {
 public:
  /// False if no solution can pass.
  bool push(const Test& test) {
    if (is_identity(test)) return push_identity(test);
    const Column* column = plain_column(*test.term.form);
    if (column == nullptr || test.constants.size() != 1) return true;
    std::optional<Condition> condition = as_comparison(test, *column);
    if (!condition) condition = as_text_search(test, *column);
    if (condition) conditions.push_back(std::move(*condition));
    return true;
  }

  std::vector<Condition> conditions;

 private:
  bool push_identity(const Test& test) {
    TermSearch search({test.term});
    bool possible = false;
    for (const rdf::Term& constant : test.constants) {
      const TermSearch::Outcome outcome = search.add({&constant, 1});
      if (outcome == TermSearch::Outcome::Unsearchable || values_ + search.condition().values.size() > kMaxFilterValues)
        return true;
      possible = possible || outcome == TermSearch::Outcome::Added;
    }
    values_ += search.condition().values.size();
    if (!search.condition().values.empty()) conditions.emplace_back(search.condition());
    return possible;
  }

  size_t values_ = 0;
};

}  // namespace

std::optional<std::vector<Condition>> push_filters(const Branch& branch, std::span<const sparql::ExprPtr> filters) {
  Pushdown pushdown;
  for (const sparql::ExprPtr& filter : filters) {
    for (const sparql::ExprPtr& part : sparql::conjuncts(filter)) {
      const std::vector<sparql::ExprPtr> alternatives = possible_alternatives(branch, part);
      if (alternatives.empty()) return std::nullopt;
      const std::optional<Test> test = alternatives.size() == 1 ? as_test(branch, *alternatives.front()) : std::nullopt;
      if (test && pushdown.conditions.size() < kMaxConditions && !pushdown.push(*test)) return std::nullopt;
    }
  }
  return std::move(pushdown.conditions);
}

}  // namespace weft::federation::sql
