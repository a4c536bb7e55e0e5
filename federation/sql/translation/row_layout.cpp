#include "federation/sql/translation/row_layout.h"

#include <algorithm>

#include "federation/sql/term_builder.h"

namespace weft::federation::sql {

void RowLayout::add(const rdf::Variable& variable, const SqlTerm& term) {
  for (const Variant& variant : term.variants) {
    Output output{variable, variant.form};
    for (const Part& part : variant.parts) output.places.push_back(place_of(part.sql, part.type));
    // All of them, for a function may be called on a row before the test that it has no NULL.
    output.presence = output.places;
    if (variant.is_nullable() && output.places.empty()) {
      output.presence = {place_of(when(variant.present.holds, "1"), computed_type(ValueType::Integer))};
    }
    outputs_.push_back(std::move(output));
  }
}

size_t RowLayout::place_of(const Sql& value, const Column& type) {
  const size_t place = std::ranges::find(columns_, value) - columns_.begin();
  if (place == columns_.size()) {
    columns_.push_back(value);
    types_.push_back(type);
  }
  return place;
}

rdf::Batch RowLayout::solutions(const RowBlock& rows) const {
  rdf::Batch batch{.rows = rows.rows};
  rdf::Arena& arena = batch.new_arena();
  for (const Output& output : outputs_) {
    if (batch.find(output.variable) == nullptr) batch.set(output.variable, rdf::Column(rows.rows));
    rdf::Column& column = batch.columns.back();
    TermBuilder build(rows, *output.form, output.places, arena);
    for (size_t row = 0; row < rows.rows; ++row) {
      const auto has_value = [&](size_t place) { return rows.type(row, place).has_value(); };
      if (std::ranges::all_of(output.presence, has_value)) column[row] = build(row);
    }
  }
  return batch;
}

}  // namespace weft::federation::sql
