// The part of WholeAnswer that reads past a row cap.
#include <fmt/core.h>

#include <limits>

#include "federation/endpoint/whole_answer.h"
#include "federation/sinks.h"
#include "rdf/row_set.h"
#include "sparql/repeatable.h"

namespace weft::federation {

using async::Task;
using namespace sparql;

namespace {

class BlankNodeInPage : public std::exception {};

}  // namespace

SourceError WholeAnswer::cannot_page(std::string_view reason) const {
  return endpoint_.source().failure(
      fmt::format("cuts its replies at {} rows, and the rest cannot be fetched in pages, because {}; narrow the query, "
                  "or raise the endpoint's row cap",
                  page_rows_, reason));
}

Task<> WholeAnswer::fetch_pages(uint64_t page_rows) {
  page_rows_ = page_rows;
  if (must_fit_one_reply_) throw cannot_page("a blank node means nothing from one page to the next");
  if (page_rows_ < 2) throw cannot_page("pages must overlap");
  if (!select_.pattern->deterministic) throw cannot_page("the query has a random part");
  try {
    co_await fetch_all_pages();
    co_return;
  } catch (const BlankNodeInPage&) {
    if (!may_set_blank_rows_apart_ || !is_repeatable(select_.as_pattern()) || !restart())
      throw cannot_page("a blank node means nothing from one page to the next");
  }
  co_await fetch_blank_rows_apart();
}

Task<> WholeAnswer::fetch_blank_rows_apart() {
  std::vector<ExprPtr> is_blank;
  std::vector<ExprPtr> is_ground;
  for (const Variable& variable : select_.variables) {
    const auto test = [&](Function function) { return make_call(function, {make_expr(variable)}); };
    const auto fails = [&](Function function) { return make_call(Function::Not, {test(function)}); };
    is_blank.push_back(test(Function::IsBlank));
    // Inside `||`, Virtuoso takes isIRI of a blank subject to be true.
    is_ground.push_back(disjunction({fails(Function::Bound), fails(Function::IsBlank)}));
  }
  const PatternPtr all = select_.as_pattern();
  const ExprPtr any_blank = disjunction(is_blank);
  FunctionSink here([this](rdf::Batch batch) { return deliver(std::move(batch)); });
  const std::array conditions = {any_blank, conjunction(is_ground)};
  for (const ExprPtr& condition : conditions) {
    Select part{make_pattern(Filter{all, condition}), select_.variables};
    part.is_plain = select_.is_plain;
    part.counted_rows = std::numeric_limits<double>::infinity();
    WholeAnswer answer(endpoint_, std::move(part), here, caller_);
    answer.must_fit_one_reply_ = condition == any_blank;
    answer.may_set_blank_rows_apart_ = false;
    co_await answer.fetch();
  }
}

Task<> WholeAnswer::fetch_all_pages() {
  const uint64_t total = co_await total_rows();
  if (!restart()) throw cannot_page("the rows already passed on could not be recognised");
  if (co_await try_unordered_pages(total)) co_return;
  if (!is_repeatable(select_.pattern) || select_.limit || !restart()) {
    throw cannot_page("the rows may differ from page to page");
  }
  co_await fetch_ordered_pages(total);
}

Task<rdf::Batch> WholeAnswer::fetch_page(const PatternPtr& pattern, uint64_t offset, uint64_t rows, Caller caller) {
  Select page{.pattern = pattern, .variables = select_.variables, .limit = rows, .offset = offset};
  page.is_plain = select_.is_plain;
  page.fills_limit = true;
  rdf::Batch batch = co_await collect(endpoint_, std::move(page), caller);
  if (rdf::has_blank_node(batch)) throw BlankNodeInPage();
  if (batch.rows != rows) throw cannot_page("its data changed meanwhile, or it ran out of time");
  co_return batch;
}

// Sorting for every page is dear, and most engines return the same query's rows in the same order anyway. If the pages
// hold as many different rows as were counted, they are proven to be all.
Task<bool> WholeAnswer::try_unordered_pages(uint64_t total) {
  const PatternPtr pattern = select_.as_pattern();
  rdf::RowSet seen(select_.variables);
  const size_t at_once = endpoint_.parallel_requests();
  for (uint64_t offset = 0; offset < total; offset += at_once * page_rows_) {
    std::vector<rdf::Batch> pages(std::min<uint64_t>(at_once, (total - offset + page_rows_ - 1) / page_rows_));
    co_await async::for_each(caller_.context, pages.size(), at_once, [&](size_t i, async::Context lane) -> Task<> {
      const uint64_t first = offset + i * page_rows_;
      pages[i] = co_await fetch_page(pattern, first, std::min(page_rows_, total - first), caller_.in(lane));
    });
    for (rdf::Batch& page : pages) {
      if (seen.insert_new(page).size() != page.rows) co_return false;
      co_await deliver(std::move(page));
    }
  }
  co_return true;
}

// Each page begins with the last row of the one before, which shows that the order held still.
Task<> WholeAnswer::fetch_ordered_pages(uint64_t total) {
  std::vector<OrderKey> keys;
  keys.reserve(select_.variables.size());
  for (const Variable& variable : select_.variables) keys.push_back({make_expr(variable)});
  // The order stands in a sub-select, because Virtuoso refuses ORDER BY with an OFFSET past 10,000.
  Select ordered = select_;
  if (!keys.empty()) ordered.pattern = make_pattern(OrderBy{select_.pattern, keys});
  const PatternPtr pattern = ordered.as_pattern();

  rdf::Batch last_row;
  for (uint64_t done = 0; done < total;) {
    const uint64_t overlap = last_row.rows;
    const rdf::Batch page =
        co_await fetch_page(pattern, done - overlap, std::min(page_rows_, total - done + overlap), caller_);
    if (overlap > 0 && page.slice(0, 1).columns != last_row.columns) {
      throw cannot_page("it does not keep the rows in one order");
    }
    last_row = page.slice(page.rows - 1, 1);
    done += page.rows - overlap;
    co_await deliver(page.slice(overlap, page.rows));
  }
}

}  // namespace weft::federation
