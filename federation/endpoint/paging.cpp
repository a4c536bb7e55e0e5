// The part of WholeAnswer that reads past a row cap.
#include <fmt/core.h>

#include "federation/endpoint/whole_answer.h"
#include "rdf/row_set.h"
#include "sparql/repeatable.h"

namespace weft::federation {

using async::Task;
using namespace sparql;

SourceError WholeAnswer::cannot_page(uint64_t page_rows, std::string_view reason) const {
  return endpoint_.source().failure(
      fmt::format("cuts its replies at {} rows, and the rest cannot be fetched in pages, because {}; narrow the query, "
                  "or raise the endpoint's row cap",
                  page_rows, reason));
}

Task<> WholeAnswer::fetch_pages(uint64_t page_rows) {
  if (page_rows < 2) throw cannot_page(page_rows, "pages must overlap");
  if (!select_.pattern->deterministic) throw cannot_page(page_rows, "the query has a random part");
  const uint64_t total = co_await total_rows();
  if (!restart()) throw cannot_page(page_rows, "the rows already passed on could not be recognised");
  if (co_await try_unordered_pages(page_rows, total)) co_return;
  if (!is_repeatable(select_.pattern) || select_.limit || !restart()) {
    throw cannot_page(page_rows, "the rows may differ from page to page");
  }
  co_await fetch_ordered_pages(page_rows, total);
}

Task<rdf::Batch> WholeAnswer::fetch_page(const PatternPtr& pattern, uint64_t offset, uint64_t rows, Caller caller) {
  Select page{.pattern = pattern, .variables = select_.variables, .limit = rows, .offset = offset};
  rdf::Batch batch = co_await collect(endpoint_, std::move(page), caller);
  if (rdf::has_blank_node(batch)) throw cannot_page(rows, "a blank node means nothing from one page to the next");
  if (batch.rows != rows) throw cannot_page(rows, "its data changed meanwhile");
  co_return batch;
}

// Sorting for every page is dear, and most engines return the same query's rows in the same order anyway. If the pages
// hold as many different rows as were counted, they are proven to be all.
Task<bool> WholeAnswer::try_unordered_pages(uint64_t page_rows, uint64_t total) {
  const PatternPtr pattern = select_.as_pattern();
  rdf::RowSet seen(select_.variables);
  const size_t at_once = std::max<size_t>(endpoint_.parallel_requests(), 1);
  for (uint64_t offset = 0; offset < total; offset += at_once * page_rows) {
    std::vector<rdf::Batch> pages(std::min<uint64_t>(at_once, (total - offset + page_rows - 1) / page_rows));
    co_await async::for_each(caller_.context, pages.size(), at_once, [&](size_t i, async::Context lane) -> Task<> {
      const uint64_t first = offset + i * page_rows;
      pages[i] = co_await fetch_page(pattern, first, std::min(page_rows, total - first), caller_.in(lane));
    });
    for (rdf::Batch& page : pages) {
      if (seen.insert_new(page).size() != page.rows) co_return false;
      co_await deliver(std::move(page));
    }
  }
  co_return true;
}

// Each page begins with the last row of the one before, which shows that the order held still.
Task<> WholeAnswer::fetch_ordered_pages(uint64_t page_rows, uint64_t total) {
  std::vector<OrderKey> keys;
  for (const Variable& variable : select_.variables) keys.push_back({make_expr(variable)});
  // The order stands in a sub-select, because Virtuoso refuses ORDER BY with an OFFSET past 10,000.
  Select ordered = select_;
  if (!keys.empty()) ordered.pattern = make_pattern(OrderBy{select_.pattern, keys});
  const PatternPtr pattern = ordered.as_pattern();

  rdf::Batch last_row;
  for (uint64_t done = 0; done < total;) {
    const uint64_t overlap = last_row.rows;
    const rdf::Batch page =
        co_await fetch_page(pattern, done - overlap, std::min(page_rows, total - done + overlap), caller_);
    if (overlap > 0 && page.slice(0, 1).columns != last_row.columns) {
      throw cannot_page(page_rows, "it does not keep the rows in one order");
    }
    last_row = page.slice(page.rows - 1, 1);
    done += page.rows - overlap;
    co_await deliver(page.slice(overlap, page.rows));
  }
}

}  // namespace weft::federation
