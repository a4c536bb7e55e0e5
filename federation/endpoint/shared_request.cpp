#include "federation/endpoint/shared_request.h"

#include <algorithm>

#include "federation/sinks.h"

namespace weft::federation {

using namespace sparql;

namespace {

const Variable kTag = "#branch";

Select as_one_select(std::span<const Branch> branches) {
  Union all;
  VariableSet variables = {kTag};
  for (const Branch& branch : branches) {
    Select select = branch.select;
    select.pattern = tagged(select.pattern, kTag, std::ssize(all.operands));
    select.variables.push_back(kTag);
    variables |= VariableSet(select.variables);
    all.operands.push_back(select.as_pattern());
  }
  return {.pattern = make_pattern(std::move(all)),
          .variables = variables.list(),
          .is_plain = std::ranges::all_of(branches, [](const Branch& branch) { return branch.select.is_plain; })};
}

}  // namespace

async::Task<WholeAnswer::Outcome> fetch_together(Endpoint& endpoint, std::span<const Branch> branches, Caller caller) {
  FunctionSink deal([&](rdf::Batch batch) -> async::Task<> {
    std::vector<rdf::Selection> rows_of(branches.size());
    const rdf::Column& tags = *batch.find(kTag);
    for (uint32_t row = 0; row < batch.rows; ++row) {
      if (!tags[row].is_bound() && endpoint.profile().invents_empty_rows) continue;
      const auto tag = static_cast<size_t>(whole_number(tags[row]).value_or(-1));
      if (tag >= branches.size()) throw endpoint.source().failure("sent a row that answers no part of the request");
      rows_of[tag].push_back(row);
    }
    for (size_t i = 0; i < branches.size(); ++i) {
      if (rows_of[i].empty()) continue;
      rdf::Batch part = batch.take(rows_of[i]);
      part.keep_columns(branches[i].select.variables);
      co_await branches[i].sink->push(std::move(part));
    }
  });
  WholeAnswer answer(endpoint, as_one_select(branches), deal, caller);
  co_return co_await answer.fetch(WholeAnswer::Divisible::Yes);
}

}  // namespace weft::federation
