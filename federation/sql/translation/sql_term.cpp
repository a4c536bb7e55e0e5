#include "federation/sql/translation/sql_term.h"

#include "federation/sql/spelling.h"

namespace weft::federation::sql {
namespace {

constexpr size_t kMaxVariants = 100;

/// A template that owns its one column.
struct PlainLiteral : TermTemplate {
  Column column;
};

bool hold_the_same_values(const Column& a, const Column& b) {
  return a.type == b.type && a.strict == b.strict && a.lacks_affinity == b.lacks_affinity;
}

}  // namespace

Sql in_dialect(std::string_view pattern, std::initializer_list<Sql> arguments) {
  require(!pattern.empty());
  return compose(pattern, arguments);
}

Truth Truth::of(const Sql& condition) {
  if (condition.is_true() || condition.is_false()) return always(condition.is_true());
  return {condition, compose("NOT COALESCE({}, FALSE)", {condition}), true};
}

Truth Truth::not_null(const Sql& value) {
  return {compose("{} IS NOT NULL", {value}), compose("{} IS NULL", {value}), true};
}

Truth conjunction(const std::vector<Truth>& truths) {
  std::vector<Sql> holds;
  std::vector<Sql> fails;
  for (const Truth& truth : truths) {
    holds.push_back(truth.holds);
    fails.push_back(truth.fails);
  }
  return {all_of(holds), any_of(fails), std::ranges::all_of(truths, &Truth::never_errs)};
}

Truth whichever(const std::vector<Truth>& cases) {
  if (cases.size() == 1) return cases[0];
  return {disjunction(cases).holds, conjunction(cases).fails};
}

Truth disjunction(const std::vector<Truth>& truths) {
  std::vector<Truth> negated(truths.size());
  std::ranges::transform(truths, negated.begin(), &Truth::operator!);
  return !conjunction(negated);
}

SqlTerm SqlTerm::of(Variant variant) {
  const bool certain = !variant.is_nullable();
  return {.variants = {std::move(variant)}, .certain = certain};
}

SqlTerm SqlTerm::constant(rdf::Term term) {
  if (!term.is_bound()) return {};
  const TermKind kind = term.is_iri() ? TermKind::Iri : term.is_blank() ? TermKind::Blank : TermKind::Literal;
  return of({std::make_shared<TermTemplate>(TermTemplate{.kind = kind, .constant = rdf::OwnedTerm(term)})});
}

SqlTerm SqlTerm::computed(Part value, bool nullable, std::string_view datatype) {
  const auto form = std::make_shared<PlainLiteral>();
  form->column = value.type;
  form->kind = TermKind::Literal;
  form->texts = {"", ""};
  form->columns = {&form->column};
  form->datatype = datatype.empty() ? natural_datatype(value.type.type) : datatype;
  const Truth present = nullable ? Truth::not_null(value.sql) : Truth::always(true);
  return of({form, {std::move(value)}, present});
}

SqlTerm SqlTerm::opaque(TermTemplate::Reading reading, std::vector<Part> parts) {
  static const Column unknown{.searchable = false};
  const auto form = std::make_shared<TermTemplate>(TermTemplate{.kind = TermKind::Literal, .reading = reading});
  form->texts.resize(parts.size() + 1);
  form->columns.assign(parts.size(), &unknown);
  const Truth present = Truth::not_null(parts.front().sql);
  return of({form, std::move(parts), present});
}

Truth SqlTerm::bound() const {
  std::vector<Truth> each(variants.size());
  std::ranges::transform(variants, each.begin(), &Variant::present);
  return certain ? Truth::always(true) : disjunction(each);
}

bool SqlTerm::is_small() const {
  Sql all = number ? listed({number->value.sql, number->is_decimal.holds}) : Sql();
  for (const Variant& variant : variants) {
    (all += variant.present.holds) += variant.present.fails;
    for (const Part& part : variant.parts) all += part.sql;
  }
  return variants.size() <= kMaxVariants && all.is_small();
}

Column computed_type(ValueType type) {
  if (type == ValueType::Text) return {.type = type, .parameter_type = "text", .collation = kExactCollation};
  return {.type = type, .parameter_type = type == ValueType::Integer ? "bigint" : "numeric"};
}

SqlTerm guarded(SqlTerm term, const Truth& condition) {
  if (condition.holds.is_true()) return term;
  if (condition.holds.is_false()) return {};
  for (Variant& variant : term.variants) {
    for (Part& part : variant.parts) {
      part = {when(condition.holds, part.sql), part.type};
      part.type.indexed = false;
    }
    variant.present = conjunction({condition, variant.present});
  }
  if (term.number) {
    term.number->value = {when(condition.holds, term.number->value.sql), term.number->value.type};
    term.number->nullable = true;
  }
  term.certain = false;
  return term;
}

SqlTerm coalesce(const SqlTerm& first, const SqlTerm& second) {
  if (first.certain || second.variants.empty()) return first;
  if (first.variants.empty()) return second;
  SqlTerm either{first.variants, second.certain};
  if (first.variants.size() == 1 && second.variants.size() == 1 && !first.variants[0].is_constant() &&
      have_one_shape(first.variants[0], second.variants[0])) {
    Variant& only = either.variants[0];
    widen(only, second.variants[0]);
    for (size_t i = 0; i < only.parts.size(); ++i) {
      only.parts[i] = {coalesce({only.parts[i].sql, second.variants[0].parts[i].sql}), only.parts[i].type};
    }
    only.present = either.certain ? Truth::always(true) : Truth::not_null(only.parts[0].sql);
    return either;
  }
  std::ranges::move(guarded(second, !first.bound()).variants, std::back_inserter(either.variants));
  return either;
}

bool have_one_shape(const Variant& a, const Variant& b) {
  const TermTemplate& x = *a.form;
  const TermTemplate& y = *b.form;
  if (x.is_constant() || y.is_constant()) return x.constant == y.constant;
  const auto mix = [](const Part& p, const Part& q) {
    const bool same_equality = p.type.equality == q.type.equality &&
                               (p.type.equality == Equality::Exact || p.type.collation == q.type.collation);
    return hold_the_same_values(p.type, q.type) && same_equality && p.type.parameter_type == q.type.parameter_type;
  };
  return x.reading == y.reading && x.kind == y.kind && x.texts == y.texts && x.iri_safe == y.iri_safe &&
         x.checks_iri == y.checks_iri && x.language == y.language && x.datatype == y.datatype &&
         x.checks_literal == y.checks_literal && std::ranges::equal(a.parts, b.parts, mix) &&
         std::ranges::equal(x.columns, y.columns, [](auto* p, auto* q) { return hold_the_same_values(*p, *q); });
}

void widen(Variant& variant, const Variant& other) {
  for (size_t i = 0; i < variant.parts.size(); ++i) {
    Column& type = variant.parts[i].type;
    const Column& more = other.parts[i].type;
    type.extremes = std::max(type.extremes, more.extremes);
    type.scale = std::max(type.scale, more.scale);
    type.whole_digits = std::max(type.whole_digits, more.whole_digits);
    type.sorts_by_prefix |= more.sorts_by_prefix;
    type.indexed = false;
    if (type.collation.empty()) type.collation = more.collation;
  }
}

}  // namespace weft::federation::sql
