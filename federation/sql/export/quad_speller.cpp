#include "federation/sql/export/quad_speller.h"

#include "federation/sql/iri_safe.h"
#include "federation/sql/term_builder.h"
#include "rdf/escape.h"

namespace weft::federation::sql {
namespace {

std::vector<std::string> spelled_texts(const TermTemplate& form) {
  if (form.is_constant()) return {rdf::to_ntriples(form.constant.get())};
  const bool is_iri = form.kind == TermKind::Iri;
  const bool is_plain = is_iri ? !form.checks_iri && form.iri_safe
                               : form.kind == TermKind::Literal && !form.checks_literal &&
                                     (!form.datatype.empty() || !form.language.empty());
  if (!is_plain) return {};
  std::vector<std::string> texts(form.texts.size());
  texts.front() = is_iri ? "<" : "\"";
  for (size_t i = 0; i < texts.size(); ++i)
    (is_iri ? rdf::kIriEscaper : rdf::kStringEscaper).append(texts[i], form.texts[i]);
  if (is_iri) {
    texts.back() += '>';
  } else {
    rdf::Arena arena;
    const rdf::Term empty =
        form.language.empty() ? arena.literal("", form.datatype) : arena.lang_string("", form.language);
    texts.back() += rdf::to_ntriples(empty).substr(1);
  }
  return texts;
}

}  // namespace

QuadSpeller::QuadSpeller(const ExportScan& scan, bool named_graphs) : quads_(scan.quads), named_graphs_(named_graphs) {
  for (const SymbolicTerm term : scan.terms)
    recipes_.push_back({term.form, places_of(term, scan.select), spelled_texts(*term.form)});
}

void QuadSpeller::append(std::string& out, const Recipe& recipe, const RowBlock& block, size_t row) {
  out += recipe.texts[0];
  for (size_t i = 0; i < recipe.places.size(); ++i) {
    const std::string_view value = block.spelling(row, recipe.places[i]);
    if (recipe.form->iri_safe) {
      append_iri_safe(out, value);
    } else {
      rdf::kStringEscaper.append(out, value);
    }
    out += recipe.texts[i + 1];
  }
}

void QuadSpeller::spell(const RowBlock& block, QuadSink& sink) const {
  static const std::string default_graph = rdf::to_ntriples(rdf::Term::iri(kDefaultGraph));
  rdf::Arena arena;
  std::vector<TermBuilder> builders;
  std::vector<std::string> terms(recipes_.size());  // Empty for one with a NULL.
  for (const Recipe& recipe : recipes_) {
    if (recipe.places.empty()) terms[builders.size()] = recipe.texts[0];
    builders.emplace_back(block, *recipe.form, recipe.places, arena);
  }
  for (size_t row = 0; row < block.rows; ++row) {
    for (size_t i = 0; i < recipes_.size(); ++i) {
      const Recipe& recipe = recipes_[i];
      if (recipe.places.empty()) continue;
      terms[i].clear();
      if (!std::ranges::all_of(recipe.places, [&](size_t place) { return block.type(row, place).has_value(); }))
        continue;
      if (recipe.texts.empty()) {
        rdf::append_ntriples(terms[i], builders[i](row));
      } else {
        append(terms[i], recipe, block, row);
      }
    }
    for (const ExportScan::Quad& quad : quads_) {
      QuadText text{terms[quad.subject], terms[quad.predicate], terms[quad.object], terms[quad.graph]};
      if (text.subject.empty() || text.predicate.empty() || text.object.empty() || text.graph.empty()) continue;
      if (std::ranges::any_of(quad.premises, [&](size_t term) { return terms[term].empty(); })) continue;
      if (text.graph == default_graph) text.graph = {};
      if (named_graphs_ || text.graph.empty()) sink.add(text, quad.standing);
    }
  }
}

}  // namespace weft::federation::sql
