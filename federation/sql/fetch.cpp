#include "federation/sql/fetch.h"

#include "federation/sql/scans/solutions.h"

namespace weft::federation::sql {

Fetch::Fetch(ConnectionPool& pool, const Request& request, Sink& sink, Caller caller)
    : pool_(pool), request_(request), sink_(sink), caller_(std::move(caller)), distinct_(request, sink, caller_) {}

async::Task<> Fetch::for_each(const async::Context& context, size_t count, const async::IndexedTask& each) const {
  return async::for_each(context, count, pool_.parallel_requests(*caller_.settings), each);
}

async::Task<> Fetch::run(const std::vector<Scan>& scans) {
  const async::IndexedTask each_scan = [&](size_t index, async::Context context) -> async::Task<> {
    const Scan& scan = scans[index];
    std::vector<KeyBlock> blocks(1);
    if (request_.keys) blocks = cut_keys(scan.key_terms, *request_.keys, pool_.dialect());
    const async::IndexedTask each_block = [&](size_t block, async::Context lane) {
      return run_statement(scan, std::move(blocks[block]), std::move(lane));
    };
    co_await for_each(context, blocks.size(), each_block);
  };
  // The first may well give a few rows, and a statement that is cancelled costs its connection.
  const bool wants_few = request_.limit && *request_.limit <= caller_.settings->batch_rows;
  co_await async::for_each(caller_.context, scans.size(), wants_few ? 1 : pool_.parallel_requests(*caller_.settings),
                           each_scan);
  co_await distinct_.finish();
}

async::Task<> Fetch::run(const WholeQuery& query) {
  const std::vector<WholeQuery::Block> blocks = query.blocks();
  const async::IndexedTask each = [&](size_t index, async::Context lane) {
    return run_statement(query, blocks[index], std::move(lane));
  };
  co_await for_each(caller_.context, blocks.size(), each);
}

async::Task<> Fetch::run_statement(const Scan& scan, KeyBlock block, async::Context context) {
  Select select = scan.select;
  if (block.condition) select.conditions.emplace_back(std::move(*block.condition));
  const Statement statement = make_statement(select, pool_.dialect());
  const Keys keys = keys_of(block.to_check);
  const ConnectionPool::BlockHandler handle = [&](const RowBlock& rows) { return push_outputs(rows, scan, keys); };
  const Caller caller = caller_.in(context);
  co_await pool_.stream(statement, handle, caller);
}

async::Task<> Fetch::run_statement(const WholeQuery& query, const WholeQuery::Block& block, async::Context context) {
  const Keys keys = keys_of(block.to_check);
  const ConnectionPool::BlockHandler handle = [&](const RowBlock& rows) {
    return push(query.solutions(rows), keys, false);
  };
  const Caller caller = caller_.in(context);
  co_await pool_.stream(block.statement, handle, caller);
}

async::Task<> Fetch::push_outputs(const RowBlock& rows, const Scan& scan, const Keys& keys) {
  for (const Output& output : scan.outputs) {
    rdf::Batch batch = make_solutions(rows, scan.select, output);
    co_await push(std::move(batch), keys, output.may_repeat);
  }
}

async::Task<> Fetch::push(rdf::Batch batch, const Keys& keys, bool may_repeat) {
  if (keys) batch.keep_rows(keys->select_present(batch));
  if (may_repeat) co_return co_await distinct_.push(std::move(batch));
  batch.keep_columns(request_.variables);
  if (batch.rows > 0) co_await sink_.push(std::move(batch));
}

Fetch::Keys Fetch::keys_of(const std::optional<rdf::Selection>& rows) const {
  Keys keys;
  if (rows) keys.emplace(request_.keys->variables).insert(request_.keys->take(*rows));
  return keys;
}

}  // namespace weft::federation::sql
