#include "execops/spill.h"

#include "execops/partition_index.h"
#include "rdf/row_encoding.h"
#include "rdf/row_set.h"

namespace weft::execops {

using async::Task;
using rdf::Batch;

void SpilledRows::add(const Batch& batch, std::span<const uint32_t> rows) {
  if (rows.empty()) return;
  const std::scoped_lock lock(mutex_);
  rdf::append_encoded(unwritten_, batch, rows);
  rows_ += rows.size();
  if (unwritten_.size() >= kBlockBytes) write_block();
}

void SpilledRows::add(const Batch& batch) { add(batch, rdf::all_rows(batch.rows)); }

void SpilledRows::add_to_block(const Batch& batch) {
  const std::scoped_lock lock(mutex_);
  rdf::append_encoded(unwritten_, batch, rdf::all_rows(batch.rows));
  rows_ += batch.rows;
}

void SpilledRows::write_block() {
  extents_.push_back(workspace_.write(unwritten_));
  unwritten_.clear();
}

void SpilledRows::flush() {
  const std::scoped_lock lock(mutex_);
  if (!unwritten_.empty()) write_block();
  unwritten_.shrink_to_fit();
}

void SpilledRows::clear() {
  for (const Workspace::Extent extent : extents_) workspace_.discard(extent);
  extents_ = {};
  unwritten_.clear();
  rows_ = 0;
}

Batch SpilledRows::read(size_t block) const {
  const Workspace::Extent extent = extents_[block];
  std::shared_ptr<char[]> bytes = std::make_unique_for_overwrite<char[]>(extent.size);
  workspace_.file().read(extent.offset, {bytes.get(), extent.size});
  return rdf::decode_rows(std::move(bytes), extent.size);
}

Task<> SpilledRows::push_to(federation::Sink& sink, async::Context context) {
  flush();
  for (size_t block = 0; block < blocks(); ++block) {
    context.throw_if_stopped();
    co_await sink.push(read(block));
  }
}

SpilledPartitions::SpilledPartitions(Workspace& workspace, std::vector<rdf::Variable> variables, unsigned level)
    : variables_(std::move(variables)), level_(level) {
  while (partitions_.size() < kPartitions) partitions_.emplace_back(workspace);
}

void SpilledPartitions::add(const Batch& batch, std::span<const uint32_t> rows) {
  const PartitionIndex index(rows, rdf::HashedRows(batch, variables_).hashes, level_);
  for (size_t i = 0; i < kPartitions; ++i) partitions_[i].add(batch, index[i]);
}

void SpilledPartitions::add(const Batch& batch) { add(batch, rdf::all_rows(batch.rows)); }

void SpilledPartitions::flush() {
  for (SpilledRows& partition : partitions_) partition.flush();
}

size_t SpilledPartitions::rows() const {
  size_t rows = 0;
  for (const SpilledRows& partition : partitions_) rows += partition.rows();
  return rows;
}

void HeldRows::add(Batch batch) {
  const std::scoped_lock lock(mutex_);
  if (later_.rows() > 0 || reservation_.should_spill()) return later_.add(batch);
  reservation_.grow(batch.bytes());
  first_.push_back(std::move(batch));
}

Task<> HeldRows::release(federation::Sink& sink, async::Context context) {
  for (Batch& batch : first_) {
    reservation_.shrink(batch.bytes());
    co_await sink.push(std::move(batch));
  }
  co_await later_.push_to(sink, context);
  clear();
}

void HeldRows::clear() {
  first_.clear();
  reservation_.resize(0);
  later_.clear();
}

}  // namespace weft::execops
