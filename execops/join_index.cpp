#include "execops/join_index.h"

#include <bit>
#include <utility>

#include "execops/partition_index.h"
#include "rdf/row_set.h"

namespace weft::execops {
namespace {

constexpr size_t kPiecesInSection = 8;
constexpr size_t kRowsForHugePages = size_t{1} << 19;
constexpr size_t kPrefetchDistance = 16;

}  // namespace

void JoinIndex::Shard::link_from(size_t first) {
  if (entries_.size() > heads_.size()) {
    heads_.assign(std::bit_ceil(entries_.size() + entries_.size() / 2), kEnd);
    first = 0;
  }
  // Backwards, so that a chain lists its rows in the order in which they came.
  for (size_t i = entries_.size(); i-- > first;) {
    if (i >= kPrefetchDistance) __builtin_prefetch(&head(entries_[i - kPrefetchDistance].hash));
    entries_[i].next = std::exchange(heads_[entries_[i].hash & (heads_.size() - 1)], static_cast<uint32_t>(i));
  }
}

JoinIndex::JoinIndex(std::vector<rdf::Variable> variables, bool is_partitioned, size_t expected_rows)
    : variables_(std::move(variables)) {
  while (shards_.size() < (is_partitioned ? kPartitions : 1))
    shards_.emplace_back(expected_rows >= kRowsForHugePages ? &huge_pages_ : std::pmr::get_default_resource());
}

JoinIndex::Section JoinIndex::section_of(const RowStore& store, std::span<const StoredRows> pieces) const {
  std::vector<uint64_t> entries;
  for (const StoredRows& piece : pieces) {
    const rdf::Columns columns(store.chunks()[piece.chunk], variables_);
    for (const uint32_t row : piece.rows)
      entries.push_back(uint64_t{columns.hash(row)} << 32 | (piece.chunk * RowStore::kChunkRows + row));
  }
  const PartitionIndex index(rdf::all_rows(entries.size()), shards_.size(),
                             [&](uint32_t i) { return shard_of(entries[i] >> 32); });
  Section section{.starts = {0}};
  section.hashes_and_ids.reserve(entries.size());
  for (size_t shard = 0; shard < shards_.size(); ++shard) {
    for (const uint32_t i : index[shard]) section.hashes_and_ids.push_back(entries[i]);
    section.starts.push_back(static_cast<uint32_t>(section.hashes_and_ids.size()));
  }
  return section;
}

void JoinIndex::add_to_shard(size_t shard, std::span<const Section> sections) {
  std::pmr::vector<Entry>& entries = shards_[shard].entries_;
  const size_t known = entries.size();
  size_t more = 0;
  for (const Section& section : sections) more += section.starts[shard + 1] - section.starts[shard];
  if (known == 0) entries.reserve(more);
  for (const Section& section : sections) {
    for (size_t i = section.starts[shard]; i < section.starts[shard + 1]; ++i) {
      const uint64_t entry = section.hashes_and_ids[i];
      entries.push_back({static_cast<uint32_t>(entry >> 32), static_cast<uint32_t>(entry), kEnd});
    }
  }
  shards_[shard].link_from(known);
}

void JoinIndex::catch_up(const RowStore& store, std::span<const StoredRows> pieces) {
  if (known_pieces_ == pieces.size()) return;
  const Section section = section_of(store, pieces.subspan(std::exchange(known_pieces_, pieces.size())));
  for (size_t shard = 0; shard < shards_.size(); ++shard) add_to_shard(shard, {&section, 1});
}

async::Task<> JoinIndex::catch_up_in_parallel(const RowStore& store, std::span<const StoredRows> pieces,
                                              async::Context context) {
  if (shards_.size() == 1 || pieces.size() - known_pieces_ <= kPiecesInSection) co_return catch_up(store, pieces);
  pieces = pieces.subspan(std::exchange(known_pieces_, pieces.size()));
  const size_t threads = context.runtime->workers().threads();
  std::vector<Section> sections((pieces.size() + kPiecesInSection - 1) / kPiecesInSection);
  co_await async::for_each(context, sections.size(), threads, [&](size_t i, const async::Context&) -> async::Task<> {
    const std::span<const StoredRows> rest = pieces.subspan(i * kPiecesInSection);
    sections[i] = section_of(store, rest.first(std::min(kPiecesInSection, rest.size())));
    co_return;
  });
  co_await async::for_each(context, shards_.size(), threads, [&](size_t shard, const async::Context&) -> async::Task<> {
    add_to_shard(shard, sections);
    co_return;
  });
}

}  // namespace weft::execops
