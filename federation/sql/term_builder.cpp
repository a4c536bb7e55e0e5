#include "federation/sql/term_builder.h"

#include <fmt/core.h>

#include "federation/packed_term.h"
#include "federation/sql/iri_safe.h"
#include "federation/sql/spelling.h"
#include "rdf/iri.h"
#include "rdf/xsd/value.h"

namespace weft::federation::sql {

size_t place_of(ColumnRef column, const Select& select) {
  return std::ranges::lower_bound(select.columns, column) - select.columns.begin();
}

std::vector<size_t> places_of(SymbolicTerm term, const Select& select) {
  std::vector<size_t> places(term->columns.size());
  for (size_t i = 0; i < places.size(); ++i) places[i] = place_of(term.column(i), select);
  return places;
}

TermBuilder::TermBuilder(const RowBlock& block, const TermTemplate& form, std::vector<size_t> places, rdf::Arena& arena)
    : block_(block),
      form_(form),
      places_(std::move(places)),
      arena_(arena),
      constant_(arena.copy(form.constant.get())),
      type_(rdf::literal_type(form.datatype)) {}

rdf::Term TermBuilder::operator()(size_t row) {
  if (form_.is_constant()) return constant_;
  if (form_.reading == TermTemplate::Reading::Quotient) return quotient(row);
  const std::string_view text = spell(row);
  if (form_.reading == TermTemplate::Reading::Packed) return unpack(text, arena_);
  if (form_.kind == TermKind::Iri) return form_.checks_iri ? checked_iri(text) : arena_.iri(text);
  if (form_.kind == TermKind::Blank) return arena_.blank(form_.blank_scope, text);
  if (form_.checks_literal) return checked_literal(text);
  if (type_ != rdf::TermType::OtherLiteral) return arena_.literal(text, type_);
  if (!form_.language.empty()) return arena_.lang_string(text, form_.language);
  return arena_.literal(text,
                        form_.datatype.empty() ? natural_datatype(*block_.type(row, places_[0])) : form_.datatype);
}

std::string_view TermBuilder::spell(size_t row) {
  if (places_.size() == 1 && !form_.iri_safe && form_.texts[0].empty() && form_.texts[1].empty()) {
    return block_.spelling(row, places_[0]);
  }
  text_ = form_.texts[0];
  for (size_t i = 0; i < places_.size(); ++i) {
    const std::string_view value = block_.spelling(row, places_[i]);
    if (form_.iri_safe) {
      append_iri_safe(text_, value);
    } else {
      text_ += value;
    }
    text_ += form_.texts[i + 1];
  }
  return text_;
}

rdf::Term TermBuilder::quotient(size_t row) {
  using rdf::xsd::Number;
  const auto number = [&](size_t i) {
    return Number::parse(Number::Type::Decimal, block_.spelling(row, places_[i])).value();
  };
  return divide(number(0), number(1)).value_or(Number(0)).to_term(arena_);
}

rdf::Term TermBuilder::checked_iri(std::string_view text) {
  if (!rdf::has_only_iri_characters(text)) fail(text, "is no IRI; mend the row, or use a template, which encodes it");
  if (rdf::is_absolute_iri(text)) return arena_.iri(text);
  if (form_.base.empty()) fail(text, "is a relative IRI; give the source a 'base'");
  return arena_.iri(absolute_.assign(form_.base).append(text));
}

rdf::Term TermBuilder::checked_literal(std::string_view text) {
  const rdf::Term literal = arena_.literal(text, form_.datatype);
  if (rdf::xsd::Value(literal).as<std::monostate>() == nullptr) return literal;
  const bool is_known = type_ == rdf::TermType::Boolean || rdf::xsd::has_numeric_datatype(literal) ||
                        rdf::xsd::DateTime::type_of(form_.datatype);
  if (is_known) fail(text, fmt::format("is no <{}>; mend the row, or convert it in an rr:sqlQuery", form_.datatype));
  return literal;
}

void TermBuilder::fail(std::string_view text, std::string_view cause) const {
  throw DatabaseError(DatabaseError::Cause::Other, fmt::format("has a value that does not fit {}: {} {}", form_.origin,
                                                               rdf::to_ntriples(rdf::Term::string(text)), cause));
}

}  // namespace weft::federation::sql
