#include "execops/key_tables.h"

#include <bitset>

namespace weft::execops {
namespace {

using rdf::Batch;
using rdf::Selection;

constexpr size_t kFrontKeys = 2000;
constexpr size_t kFrontRows = size_t{1} << 15;
constexpr size_t kFrontHashes = size_t{1} << 17;

}  // namespace

KeyTables::KeyTables(std::vector<rdf::Variable> keys, const federation::Partitioning& scheme, unsigned level,
                     Workspace& workspace)
    : keys_(std::move(keys)),
      hashed_variables_(level == 0 && !scheme.variables.empty() ? scheme.variables : keys_),
      is_parallel_(scheme.is_parallel && level == 0),
      level_(level),
      workspace_(workspace),
      reservation_(workspace.memory()),
      is_front_closed_(!is_parallel_ || !scheme.splits_heavy_keys) {}

void KeyTables::add(const Batch& batch, const Visitor& visit) {
  if (batch.rows == 0) return;
  Arrival arrival{{batch, keys_}, visit};
  if (is_front_closed_ || !add_to_open_front(arrival)) {
    const Selection rows = front_.keys ? look_up_in_front(arrival) : rdf::all_rows(batch.rows);
    if (!rows.empty()) {
      open_partitions();
      if (reservation_.should_spill()) is_full_ = true;
      if (!is_parallel_) {
        const std::scoped_lock lock(tables_->front().mutex);
        add_to(tables_->front(), 0, arrival, rows);
      } else if (hashed_variables_ == keys_) {
        add_to_partitions(arrival, {rows, arrival.hashed.hashes, level_});
      } else {
        add_to_partitions(arrival, {rows, rdf::HashedRows(batch, hashed_variables_).hashes, level_});
      }
    }
  }
  reservation_.change(arrival.grown_bytes);
  if (!arrival.put_off.empty()) put_off(batch, arrival.put_off);
}

void KeyTables::open_partitions() {
  std::call_once(first_partition_, [this] {
    tables_ = std::make_unique<std::array<Table, kPartitions>>();
    if (is_parallel_) workspace_.note_choice("hash partitions");
  });
}

void KeyTables::put_off(const Batch& batch, std::span<const uint32_t> rows) {
  open_partitions();
  std::call_once(first_put_off_, [this] { put_off_.emplace(workspace_, hashed_variables_, level_); });
  put_off_->add(batch, rows);
}

bool KeyTables::add_to_open_front(Arrival& arrival) {
  const std::scoped_lock lock(front_.mutex);
  if (is_front_closed_) return false;
  if (front_.keys && (front_.keys->size() >= kFrontKeys || front_rows_ >= kFrontRows || reservation_.should_spill())) {
    close_front();
    return false;
  }
  front_rows_ += arrival.hashed.hashes.size();
  add_to(front_, kFront, arrival, rdf::all_rows(arrival.hashed.hashes.size()));
  return true;
}

void KeyTables::close_front() {
  front_hashes_.resize(kFrontHashes);
  const rdf::HashedRows known(front_.keys->rows(), keys_);
  for (const uint32_t hash : known.hashes) front_hashes_[hash % kFrontHashes] = true;
  if (front_rows_ >= kFrontKeys && 4 * front_.keys->size() <= 3 * front_rows_)
    workspace_.note_choice("heavy keys split");
  is_front_closed_ = true;
}

Selection KeyTables::look_up_in_front(Arrival& arrival) {
  const std::vector<uint32_t>& hashes = arrival.hashed.hashes;
  Selection likely(hashes.size());
  Selection others(hashes.size());
  size_t likely_rows = 0;
  for (uint32_t row = 0; row < hashes.size(); ++row) {
    likely[likely_rows] = others[row - likely_rows] = row;
    likely_rows += static_cast<size_t>(std::as_const(front_hashes_)[hashes[row] % kFrontHashes]);
  }
  others.resize(hashes.size() - likely_rows);
  arrival.grown_bytes += look_up(front_, kFront, arrival, std::span(likely).first(likely_rows), others);
  return others;
}

// A worker goes on to another partition rather than wait for one, and workers start at different ones.
void KeyTables::add_to_partitions(Arrival& arrival, const PartitionIndex& index) {
  constexpr size_t kStride = 13;
  const size_t start = next_start_.fetch_add(kStride, std::memory_order_relaxed);
  std::bitset<kPartitions> done;
  for (size_t turn = 0; !done.all(); ++turn) {
    const size_t partition = (start + turn) % kPartitions;
    if (!done[partition] && !index[partition].empty()) {
      Table& table = (*tables_)[partition];
      std::unique_lock lock(table.mutex, std::try_to_lock);
      if (!lock && turn < kPartitions) continue;
      if (!lock) lock.lock();
      add_to(table, partition, arrival, index[partition]);
    }
    done.set(partition);
  }
}

// Whether the tables are full is read under the table's lock, so no key goes into one after it has been put off.
void KeyTables::add_to(Table& table, size_t number, Arrival& arrival, std::span<const uint32_t> rows) {
  ptrdiff_t grown = 0;
  if (is_full_) {
    grown = look_up(table, number, arrival, rows, arrival.put_off);
  } else {
    const size_t bytes = table.keys ? table.keys->bytes() : 0;
    if (!table.keys) table.keys.emplace(keys_);
    const size_t known = table.keys->size();
    const std::vector<uint32_t> numbers = table.keys->insert(arrival.hashed, rows);
    grown = static_cast<ptrdiff_t>(table.keys->bytes() - bytes) +
            arrival.visit({number, rows, numbers, known, table.keys->size()});
  }
  table.bytes += grown;
  arrival.grown_bytes += grown;
}

ptrdiff_t KeyTables::look_up(const Table& table, size_t number, const Arrival& arrival, std::span<const uint32_t> rows,
                             Selection& missing) {
  std::vector<uint32_t> numbers =
      table.keys ? table.keys->find(arrival.hashed, rows) : std::vector(rows.size(), rdf::RowSet::kAbsent);
  Selection found;
  found.reserve(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    numbers[found.size()] = numbers[i];
    (numbers[i] != rdf::RowSet::kAbsent ? found : missing).push_back(rows[i]);
  }
  if (found.empty()) return 0;
  return arrival.visit({number, found, std::span(numbers).first(found.size()), table.keys->size(), table.keys->size()});
}

Batch KeyTables::take_keys(size_t table) {
  Table& taken = table == kFront ? front_ : (*tables_)[table];
  Batch keys = taken.keys ? std::move(*taken.keys).take_rows() : Batch::with_variables(keys_);
  taken.keys.reset();
  reservation_.change(-std::exchange(taken.bytes, 0));
  return keys;
}

void KeyTables::clear() {
  front_.keys.reset();
  tables_.reset();
  reservation_.resize(0);
}

PartitionIndex KeyTables::partition(const Batch& batch) const {
  return {rdf::all_rows(batch.rows), rdf::HashedRows(batch, hashed_variables_).hashes, level_};
}

}  // namespace weft::execops
