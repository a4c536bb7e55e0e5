#include "federation/sql/solutions.h"

#include <fmt/core.h>

#include <numeric>

#include "federation/sql/spelling.h"
#include "rdf/iri.h"
#include "rdf/xsd/value.h"

namespace weft::federation::sql {
namespace {

size_t place_of(const Select& select, ColumnRef column) {
  return std::ranges::lower_bound(select.columns, column) - select.columns.begin();
}

/// Builds one symbolic term, for any row of a block.
class TermBuilder {
 public:
  TermBuilder(const RowBlock& block, const Select& select, SymbolicTerm term, rdf::Arena& arena)
      : block_(block),
        form_(*term.form),
        arena_(arena),
        constant_(arena.copy(form_.constant.get())),
        type_(rdf::literal_type(form_.datatype)) {
    for (size_t i = 0; i < form_.columns.size(); ++i) places_.push_back(place_of(select, term.column(i)));
  }

  rdf::Term operator()(size_t row) {
    if (form_.is_constant()) return constant_;
    const std::string_view text = spell(row);
    if (form_.kind == TermKind::Iri) return form_.checks_iri ? checked_iri(text) : arena_.iri(text);
    if (form_.kind == TermKind::Blank) return arena_.blank(form_.blank_scope, text);
    if (form_.checks_literal) return checked_literal(text);
    if (type_ != rdf::TermType::OtherLiteral) return arena_.literal(text, type_);
    if (!form_.language.empty()) return arena_.lang_string(text, form_.language);
    return arena_.literal(text,
                          form_.datatype.empty() ? natural_datatype(*block_.type(row, places_[0])) : form_.datatype);
  }

 private:
  std::string_view spell(size_t row) {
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

  rdf::Term checked_iri(std::string_view text) {
    if (!rdf::has_only_iri_characters(text)) fail(text, "is no IRI; mend the row, or use a template, which encodes it");
    if (rdf::is_absolute_iri(text)) return arena_.iri(text);
    if (form_.base.empty()) fail(text, "is a relative IRI; give the source a 'base'");
    return arena_.iri(absolute_.assign(form_.base).append(text));
  }

  rdf::Term checked_literal(std::string_view text) {
    const rdf::Term literal = arena_.literal(text, form_.datatype);
    if (rdf::xsd::Value(literal).as<std::monostate>() == nullptr) return literal;
    const bool is_known = type_ == rdf::TermType::Boolean || rdf::xsd::has_numeric_datatype(literal) ||
                          rdf::xsd::DateTime::type_of(form_.datatype);
    if (is_known) fail(text, fmt::format("is no <{}>; mend the row, or convert it in an rr:sqlQuery", form_.datatype));
    return literal;
  }

  [[noreturn]] void fail(std::string_view text, std::string_view cause) const {
    throw DatabaseError(DatabaseError::Cause::Other,
                        fmt::format("has a value that does not fit {}: {} {}", form_.origin,
                                    rdf::to_ntriples(rdf::Term::string(text)), cause));
  }

  const RowBlock& block_;
  const TermTemplate& form_;
  rdf::Arena& arena_;
  rdf::Term constant_;
  rdf::TermType type_;
  std::vector<size_t> places_;
  std::string text_, absolute_;
};

/// The rows that meet the demands that the statement left over.
rdf::Selection select_rows(const RowBlock& block, const Select& select, const Output& output) {
  rdf::Selection rows(block.rows);
  std::iota(rows.begin(), rows.end(), 0);
  for (const ColumnRef column : output.required) {
    std::erase_if(rows, [&, place = place_of(select, column)](uint32_t row) { return !block.type(row, place); });
  }
  rdf::Arena arena;
  for (const auto& [a, b] : output.remainder.equal_terms) {
    TermBuilder first(block, select, a, arena);
    TermBuilder second(block, select, b, arena);
    std::erase_if(rows, [&](uint32_t row) { return first(row) != second(row); });
  }
  for (const Branch::Fixed& fixed : output.remainder.fixed_terms) {
    TermBuilder build(block, select, fixed.term, arena);
    std::erase_if(rows, [&](uint32_t row) { return build(row) != fixed.value.get(); });
  }
  for (const SymbolicTerm graph : output.remainder.named_graphs) {
    TermBuilder build(block, select, graph, arena);
    std::erase_if(rows, [&](uint32_t row) { return build(row).text() == kDefaultGraph; });
  }
  return rows;
}

}  // namespace

rdf::Batch make_solutions(const RowBlock& block, const Select& select, const Output& output) {
  const rdf::Selection rows = select_rows(block, select, output);
  rdf::Batch batch{.rows = rows.size()};
  rdf::Arena& arena = batch.new_arena();
  for (const auto& [variable, term] : output.remainder.bindings) {
    TermBuilder build(block, select, term, arena);
    rdf::Column column(rows.size());
    std::ranges::transform(rows, column.begin(), std::ref(build));
    batch.set(variable, std::move(column));
  }
  return batch;
}

}  // namespace weft::federation::sql
