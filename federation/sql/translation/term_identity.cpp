#include "federation/sql/translation/term_identity.h"

#include "federation/sql/scans/term_search.h"
#include "federation/sql/translation/row_function.h"

namespace weft::federation::sql {
namespace {

constexpr size_t kMaxListedValues = 2000;

Truth equal(const Part& a, const Part& b) {
  return {equality(a.sql, a.type, b.sql, b.type), compose("{} <> {}", {a.sql, b.sql})};
}

Truth same_spelling(const Part& a, const Part& b, const Dialect& dialect) {
  if (equality_between(a.type, b.type) == Equality::Exact) return equal(a, b);
  if (a.is_floating() && a.type.type == b.type.type) {
    Truth same = equal({identity_of(a, dialect)}, {identity_of(b, dialect)});
    if (!dialect.hashes_all_joins) same.holds = all_of({equal(a, b).holds, same.holds});
    return same;
  }
  Truth exact = equal(exactly(a, dialect), exactly(b, dialect));
  // Only the plain comparison can use an index.
  if (a.type.type == b.type.type && !collations_conflict(a.type, b.type)) {
    exact.holds = all_of({equal(a, b).holds, exact.holds});
  }
  return exact;
}

Truth same_constant(const Variant& variant, const Variant& constant, const Dialect& dialect) {
  const rdf::Batch row{.rows = 1, .columns = {{constant.form->constant.get()}}};
  return is_among({&variant, 1}, row, dialect).where(constant.present.holds);
}

Sql text_of(const Part& part, bool iri_safe, const Dialect& dialect) {
  const Column& type = part.type;
  if (type.type == ValueType::Uuid || (type.type == ValueType::Integer && type.strict)) {
    return in_dialect(dialect.as_text, {part.sql});
  }
  require(!iri_safe && (type.type == ValueType::Text || type.type == ValueType::PaddedText) && !type.narrow_encoding);
  return exactly(part, dialect).sql;
}

/// A constant as one more value of a template's columns.
Variant in_shape_of(const Variant& shape, const Variant& constant) {
  TermSearch search({{shape.form.get()}});
  const rdf::Term term = constant.form->constant.get();
  require(search.add({&term, 1}) == TermSearch::Outcome::Added &&
          search.condition().values.size() == shape.parts.size());
  Variant same{shape.form, shape.parts, constant.present};
  for (size_t i = 0; i < same.parts.size(); ++i) {
    const RawValue& value = search.condition().values[i];
    require(selects_exactly(same.parts[i].type, value));
    same.parts[i].sql = when(constant.present.holds, Sql(Parameter{value, same.parts[i].type.parameter_type}));
  }
  return same;
}

/// The two are never present in one row.
void absorb(Variant& variant, Variant other) {
  if (other.is_constant() && !variant.is_constant()) other = in_shape_of(variant, other);
  require(have_one_shape(variant, other));
  widen(variant, other);
  for (size_t i = 0; i < variant.parts.size(); ++i) {
    variant.parts[i] = {coalesce({variant.parts[i].sql, other.parts[i].sql}), variant.parts[i].type};
  }
  variant.present = disjunction({variant.present, other.present});
}

SqlTerm key_in_sql(const SqlTerm& term, const Dialect& dialect) {
  SqlTerm key{.certain = term.certain};
  std::vector<Variant> variants = term.variants;
  std::ranges::stable_partition(variants, [](const Variant& variant) { return !variant.is_constant(); });
  for (Variant& variant : variants) {
    require(is_injective(*variant.form) && !variant.form->is_opaque());
    for (Part& part : variant.parts) {
      require(!part.type.sorts_by_prefix);
      if (!part.is_floating() || !part.type.strict) part = exactly(part, dialect);
    }
    const auto overlaps = [&](const Variant& other) { return may_be_equal(*variant.form, *other.form); };
    const auto same = std::ranges::find_if(key.variants, overlaps);
    if (same == key.variants.end()) {
      key.variants.push_back(std::move(variant));
    } else {
      absorb(*same, std::move(variant));
    }
  }
  return key;
}

}  // namespace

Part exactly(Part part, const Dialect& dialect) {
  Column& type = part.type;
  if (type.equality == Equality::Exact) return part;
  // What else is loose owes that to a collation, but no collation tells -0 from 0.
  require(type.equality == Equality::Loose && !part.is_floating());
  if (type.type == ValueType::PaddedText) {
    part.sql = in_dialect(dialect.padded_text, {part.sql});
    type.type = ValueType::Text;
    type.parameter_type = "text";
  }
  type.equality = Equality::Exact;
  type.collation = kExactCollation;
  type.indexed = false;
  return {in_dialect(dialect.exact_text, {part.sql}), type};
}

Sql identity_of(const Part& part, const Dialect& dialect) {
  if (!part.is_floating()) return exactly(part, dialect).sql;
  require(part.type.strict && part.type.equality != Equality::Unrelated);
  return in_dialect(dialect.as_text, {part.sql});
}

Sql text_value(std::string_view text) {
  require(text.find('\0') == std::string_view::npos);
  return Sql(Parameter{std::string(text), "text"});
}

Sql text_of(const Variant& variant, const Dialect& dialect) {
  const TermTemplate& form = *variant.form;
  require(form.kind != TermKind::Blank && form.base.empty() && !form.is_opaque());
  if (form.is_constant()) {
    const rdf::LexicalForm text(form.constant.get());
    return when(variant.present.holds, text_value(text.view()));
  }
  Sql text;
  const auto append = [&](const Sql& more) {
    text = text.empty() ? more : in_dialect(dialect.concatenation, {text, more});
  };
  for (size_t i = 0; i < form.texts.size(); ++i) {
    if (!form.texts[i].empty()) append(text_value(form.texts[i]));
    if (i < variant.parts.size()) append(text_of(variant.parts[i], form.iri_safe, dialect));
  }
  return text;
}

Truth same_term(const Variant& a, const Variant& b, const Dialect& dialect) {
  const Sql both = all_of({a.present.holds, b.present.holds});
  if (!may_be_equal(*a.form, *b.form)) return Truth::always(false).where(both);
  if (b.is_constant()) return same_constant(a, b, dialect);
  if (a.is_constant()) return same_constant(b, a, dialect);
  const bool same_columns = std::ranges::equal(a.parts, b.parts, {}, &Part::sql, &Part::sql);
  if (same_columns && have_one_shape(a, b)) return Truth::always(true).where(both);
  if (!are_aligned(*a.form, *b.form)) {
    require(dialect.hashes_all_joins && a.form->datatype == b.form->datatype);
    return equal({text_of(a, dialect)}, {text_of(b, dialect)});
  }
  std::vector<Truth> parts;
  parts.reserve(a.parts.size());
  for (size_t i = 0; i < a.parts.size(); ++i) parts.push_back(same_spelling(a.parts[i], b.parts[i], dialect));
  return conjunction(parts);
}

Truth same_term(const SqlTerm& a, const SqlTerm& b, const Dialect& dialect) {
  std::vector<Truth> cases;
  for (const Variant& x : a.variants) {
    for (const Variant& y : b.variants) cases.push_back(same_term(x, y, dialect));
  }
  Truth same = whichever(cases);
  same.never_errs = a.certain && b.certain;
  return same;
}

Truth is_among(std::span<const Variant> variants, const rdf::Batch& rows, const Dialect& dialect) {
  std::vector<SymbolicTerm> terms;
  std::vector<Sql> present;
  for (const Variant& variant : variants) {
    terms.push_back({variant.form.get()});
    present.push_back(variant.present.holds);
  }
  TermSearch search(terms);
  bool possible = false;
  std::vector<rdf::Term> row(terms.size());
  for (size_t r = 0; r < rows.rows; ++r) {
    std::ranges::transform(rows.columns, row.begin(), [&](const rdf::Column& column) { return column[r]; });
    const TermSearch::Outcome outcome = search.add(row);
    require(outcome != TermSearch::Outcome::Unsearchable && search.condition().values.size() <= kMaxListedValues);
    possible = possible || outcome == TermSearch::Outcome::Added;
  }
  if (!possible || std::ranges::all_of(variants, &Variant::is_constant)) {
    return Truth::always(possible).where(all_of(present));
  }

  const std::vector<RawValue>& values = search.condition().values;
  const size_t width = search.condition().columns.size();
  std::array<std::vector<Sql>, 2> columns;  // As they are, which can use an index, and exact.
  std::array<std::vector<std::string_view>, 2> types;
  for (const Variant& variant : variants) {
    for (const Part& part : variant.parts) {
      const Part exact = exactly(part, dialect);
      require(columns[0].size() < width);
      for (size_t i = columns[0].size(); i < values.size(); i += width) require(selects_exactly(exact.type, values[i]));
      for (const size_t way : {0, 1}) {
        columns[way].push_back((way == 0 ? part : exact).sql);
        types[way].push_back((way == 0 ? part : exact).type.parameter_type);
      }
    }
  }
  const Sql exact = one_of(columns[1], types[1], values, dialect);
  const Truth among{all_of({one_of(columns[0], types[0], values, dialect), exact}), compose("NOT ({})", {exact}),
                    all_of(present).is_true()};
  return variants.size() == 1 ? among : among.where(all_of(present));
}

SqlTerm as_key(const SqlTerm& term, const Dialect& dialect) {
  return in_sql_or_weft(
      dialect, [&] { return key_in_sql(term, dialect); }, [&] { return packed(term, kTermCollation, dialect); });
}

}  // namespace weft::federation::sql
