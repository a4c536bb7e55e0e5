#pragma once

#include <deque>

#include "execops/workspace.h"
#include "federation/source.h"

namespace weft::execops {

/// Rows on disk, as blocks in the order of their arrival. Many threads may add, or, after a `flush`, many may read.
class SpilledRows {
 public:
  static constexpr size_t kBlockBytes = size_t{64} << 10;

  explicit SpilledRows(Workspace& workspace) : workspace_(workspace) {}
  ~SpilledRows() { clear(); }

  void add(const rdf::Batch& batch, std::span<const uint32_t> rows);
  void add(const rdf::Batch& batch);
  /// Never ends the block, however large it gets.
  void add_to_block(const rdf::Batch& batch);
  /// Ends the last block.
  void flush();
  void clear();

  size_t rows() const { return rows_; }
  size_t blocks() const { return extents_.size(); }
  rdf::Batch read(size_t block) const;
  /// Flushes, and pushes all blocks in order.
  async::Task<> push_to(federation::Sink& sink, async::Context context);

 private:
  void write_block();

  Workspace& workspace_;
  std::mutex mutex_;
  std::string unwritten_;
  std::vector<Workspace::Extent> extents_;
  size_t rows_ = 0;
};

/// Rows on disk, in kPartitions by the hash of some variables.
class SpilledPartitions {
 public:
  SpilledPartitions(Workspace& workspace, std::vector<rdf::Variable> variables, unsigned level);

  void add(const rdf::Batch& batch, std::span<const uint32_t> rows);
  void add(const rdf::Batch& batch);
  void flush();
  size_t rows() const;
  SpilledRows& operator[](size_t partition) { return partitions_[partition]; }

 private:
  std::vector<rdf::Variable> variables_;
  unsigned level_;
  std::deque<SpilledRows> partitions_;
};

/// Rows that wait, in order: in memory while there is room, and then on disk. Many threads may add at once.
class HeldRows {
 public:
  explicit HeldRows(Workspace& workspace) : reservation_(workspace.memory()), later_(workspace) {}

  void add(rdf::Batch batch);
  /// Pushes them all, and is then empty.
  async::Task<> release(federation::Sink& sink, async::Context context);
  void clear();

 private:
  std::mutex mutex_;
  std::vector<rdf::Batch> first_;
  Reservation reservation_;
  SpilledRows later_;
};

}  // namespace weft::execops
