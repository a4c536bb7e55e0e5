#pragma once

#include <array>
#include <functional>

#include "execops/partition_index.h"
#include "execops/spill.h"
#include "federation/partitioning.h"
#include "rdf/row_set.h"

namespace weft::execops {

/// Numbers the distinct keys of a stream, for many threads at once. Each key is in one place:
/// - The first keys, and so the heavy ones, are in the front table. Once that is closed it needs no lock.
/// - Later keys are in the table of their hash partition, which has a lock of its own.
/// - When memory is short the tables take no more keys, and the rows with any other key are put off, on disk.
class KeyTables {
 public:
  static constexpr size_t kFront = kPartitions;

  /// The rows of one batch whose keys are in one table.
  struct Hits {
    size_t table;
    std::span<const uint32_t> rows, numbers;
    /// The table's keys before and after these rows.
    size_t known, size;
  };
  /// Calls for one table never overlap, but for the front. Returns by how many bytes the caller's own state has grown.
  using Visitor = std::function<ptrdiff_t(const Hits&)>;

  /// Above level 0 the rows are one partition already, and come from one worker, so they get one table.
  KeyTables(std::vector<rdf::Variable> keys, const federation::Partitioning& scheme, unsigned level,
            Workspace& workspace);

  void add(const rdf::Batch& batch, const Visitor& visit);
  /// For rows whose keys are in no table, and never will be.
  void put_off(const rdf::Batch& batch, std::span<const uint32_t> rows);
  size_t bytes() const { return reservation_.bytes(); }

  // The rest is for after the last `add`.

  /// False if all keys are in the front.
  bool has_partitions() const { return tables_ != nullptr; }
  /// The keys at their numbers. The table, with the caller's state for it, then counts as freed.
  rdf::Batch take_keys(size_t table);
  void clear();
  /// Null if no row was put off.
  SpilledPartitions* put_off_rows() { return put_off_ ? &*put_off_ : nullptr; }
  PartitionIndex partition(const rdf::Batch& batch) const;

 private:
  struct alignas(64) Table {
    std::mutex mutex;
    std::optional<rdf::RowSet> keys;
    ptrdiff_t bytes = 0;
  };
  /// One call of `add`.
  struct Arrival {
    const rdf::HashedRows hashed;
    const Visitor& visit;
    rdf::Selection put_off;
    ptrdiff_t grown_bytes = 0;
  };

  bool add_to_open_front(Arrival& arrival);
  void close_front();
  void open_partitions();
  /// Returns the other rows.
  rdf::Selection look_up_in_front(Arrival& arrival);
  void add_to_partitions(Arrival& arrival, const PartitionIndex& index);
  void add_to(Table& table, size_t number, Arrival& arrival, std::span<const uint32_t> rows);
  /// Visits the rows that the table has, and adds the others to `missing`. Returns the visitor's bytes.
  static ptrdiff_t look_up(const Table& table, size_t number, const Arrival& arrival, std::span<const uint32_t> rows,
                           rdf::Selection& missing);

  std::vector<rdf::Variable> keys_, hashed_variables_;
  bool is_parallel_;
  unsigned level_;
  Workspace& workspace_;
  Reservation reservation_;

  Table front_;
  size_t front_rows_ = 0;
  std::atomic<bool> is_front_closed_ = false;
  /// Spares most rows of a large input the look-up.
  std::vector<bool> front_hashes_;

  std::once_flag first_partition_, first_put_off_;
  std::unique_ptr<std::array<Table, kPartitions>> tables_;
  std::atomic<size_t> next_start_ = 0;
  std::atomic<bool> is_full_ = false;
  std::optional<SpilledPartitions> put_off_;
};

}  // namespace weft::execops
