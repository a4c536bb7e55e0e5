#include "federation/sql/scans/solutions.h"

#include <numeric>

#include "federation/sql/term_builder.h"

namespace weft::federation::sql {
namespace {

TermBuilder builder(const RowBlock& block, const Select& select, SymbolicTerm term, rdf::Arena& arena) {
  return {block, *term.form, places_of(term, select), arena};
}

/// The rows that meet the demands that the statement left over.
rdf::Selection select_rows(const RowBlock& block, const Select& select, const Output& output) {
  rdf::Selection rows(block.rows);
  std::iota(rows.begin(), rows.end(), 0);
  for (const ColumnRef column : output.required) {
    std::erase_if(rows, [&, place = place_of(column, select)](uint32_t row) { return !block.type(row, place); });
  }
  rdf::Arena arena;
  for (const auto& [a, b] : output.remainder.equal_terms) {
    TermBuilder first = builder(block, select, a, arena);
    TermBuilder second = builder(block, select, b, arena);
    std::erase_if(rows, [&](uint32_t row) { return first(row) != second(row); });
  }
  for (const Branch::Fixed& fixed : output.remainder.fixed_terms) {
    TermBuilder build = builder(block, select, fixed.term, arena);
    std::erase_if(rows, [&](uint32_t row) { return build(row) != fixed.value.get(); });
  }
  for (const SymbolicTerm graph : output.remainder.named_graphs) {
    TermBuilder build = builder(block, select, graph, arena);
    std::erase_if(rows, [&](uint32_t row) { return build(row).text() == kDefaultGraph; });
  }
  return rows;
}

rdf::Batch counted_solution(const RowBlock& block, const Select& select, const Output& output) {
  const size_t place = std::ranges::find(select.counted, output.required) - select.counted.begin();
  const rdf::Count count = block.rows == 0 ? 0 : std::stoull(std::string(block.spelling(0, place)));
  if (count == 0) return {};
  rdf::Batch batch{.rows = 1, .counts = {count}};
  for (const auto& [variable, term] : output.remainder.bindings) batch.set(variable, {term->constant.get()});
  return rdf::detached(std::move(batch));
}

}  // namespace

rdf::Batch make_solutions(const RowBlock& block, const Select& select, const Output& output) {
  if (!select.counted.empty()) return counted_solution(block, select, output);
  const rdf::Selection rows = select_rows(block, select, output);
  rdf::Batch batch{.rows = rows.size()};
  rdf::Arena& arena = batch.new_arena();
  for (const auto& [variable, term] : output.remainder.bindings) {
    TermBuilder build = builder(block, select, term, arena);
    rdf::Column column(rows.size());
    std::ranges::transform(rows, column.begin(), std::ref(build));
    batch.set(variable, std::move(column));
  }
  return batch;
}

}  // namespace weft::federation::sql
