#include "federation/distinct_sink.h"

#include <algorithm>
#include <cstring>

#include "federation/packed_term.h"
#include "federation/repeat_filter.h"

namespace weft::federation {
namespace {

/// A filter that is full opens many files, and a query may have many filters.
constexpr size_t kLeastBytes = size_t{1} << 20;

/// Each term behind its size.
void pack_row(std::string& out, const rdf::Columns& columns, size_t row, void (*append)(std::string&, rdf::Term)) {
  out.clear();
  for (size_t i = 0; i < columns.size(); ++i) {
    const size_t start = out.append(sizeof(uint32_t), '\0').size();
    append(out, columns.at(row, i));
    const auto size = static_cast<uint32_t>(out.size() - start);
    std::memcpy(&out[start - sizeof size], &size, sizeof size);
  }
}

void unpack_row(std::string_view row, rdf::Batch& batch, rdf::Arena& arena) {
  for (rdf::Column& column : batch.columns) {
    uint32_t size = 0;
    std::memcpy(&size, row.data(), sizeof size);
    column.push_back(unpack(row.substr(sizeof size, size), arena));
    row.remove_prefix(sizeof size + size);
  }
  ++batch.rows;
}

}  // namespace

DistinctSink::DistinctSink(const Request& request, Sink& next, Caller caller)
    : request_(request), next_(next), caller_(std::move(caller)) {}

DistinctSink::~DistinctSink() = default;

async::Task<> DistinctSink::push(rdf::Batch batch) {
  batch.keep_rows(admitted_rows(batch));
  return pass_on(std::move(batch));
}

async::Task<> DistinctSink::finish() {
  while (filter_) {
    caller_.context.throw_if_stopped();
    co_await pass_on(next_put_off());
  }
}

async::Task<> DistinctSink::pass_on(rdf::Batch batch) {
  batch.keep_columns(request_.variables);
  if (batch.rows > 0) co_await next_.push(std::move(batch));
}

rdf::Selection DistinctSink::admitted_rows(const rdf::Batch& batch) {
  const rdf::Columns columns(batch, request_.pattern->possible.list());
  std::string key;
  std::string spelled;
  const std::scoped_lock lock(mutex_);
  if (!filter_)
    filter_ = std::make_unique<RepeatFilter>(std::max(kLeastBytes, RepeatFilter::memory_for(*caller_.settings)));
  return rdf::rows_where(batch.rows, [&](uint32_t row) {
    pack_row(key, columns, row, append_packed_key);
    spelled.clear();
    for (size_t i = 0; i < columns.size(); ++i) {
      if (!columns.at(row, i).language().empty()) pack_row(spelled, columns, row, append_packed);
    }
    return filter_->admits({key, spelled == key ? std::string_view() : spelled});
  });
}

rdf::Batch DistinctSink::next_put_off() {
  rdf::Batch batch = rdf::Batch::with_variables(request_.pattern->possible.list());
  rdf::Arena& arena = batch.new_arena();
  while (filter_ && batch.rows < caller_.settings->batch_rows) {
    if (const auto record = filter_->next_put_off()) {
      unpack_row(record->rest.empty() ? record->key : record->rest, batch, arena);
    } else {
      filter_.reset();
    }
  }
  return batch;
}

}  // namespace weft::federation
