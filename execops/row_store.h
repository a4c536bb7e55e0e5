#pragma once

#include <map>

#include "execops/memory.h"
#include "rdf/batch.h"

namespace weft::execops {

/// Rows that stay in the batches in which they came, and are found by an id. Many threads may read, or one may write.
class RowStore {
 public:
  static constexpr unsigned kRowBits = 11;
  static constexpr size_t kChunkRows = size_t{1} << kRowBits;

  /// One variable of all rows.
  class Cells {
   public:
    const rdf::Term& operator[](uint32_t id) const {
      static constexpr rdf::Term kUnbound{};
      const rdf::Term* chunk = (id >> kRowBits) < chunks_.size() ? chunks_[id >> kRowBits] : nullptr;
      return chunk != nullptr ? chunk[id % kChunkRows] : kUnbound;
    }
    rdf::Column gather(std::span<const uint32_t> ids) const;

   private:
    friend RowStore;
    std::vector<const rdf::Term*> chunks_;
  };

  /// The batch in pieces that `add` takes. It needs no lock. A batch can keep far more text alive than it shows, so the
  /// text is copied where that is likely, or would matter.
  static std::vector<rdf::Batch> pieces_of(rdf::Batch batch, const MemoryAccount& memory);
  /// Returns the id of the first row; those of the others follow it.
  uint32_t add(rdf::Batch piece);

  size_t rows() const { return rows_; }
  /// Row r of chunk c has the id c * kChunkRows + r. They keep no text alive.
  const std::vector<rdf::Batch>& chunks() const { return chunks_; }
  /// Null if no row binds it.
  const Cells* find(const rdf::Variable& variable) const;
  bool has_counts() const { return has_counts_; }
  rdf::Count count(uint32_t id) const { return chunks_[id >> kRowBits].count(id % kChunkRows); }
  /// Keeps the text of all rows alive.
  std::shared_ptr<const void> owner() const { return owners_; }

  rdf::Selection ids() const;
  rdf::Batch take(std::span<const uint32_t> ids) const;
  /// With a column for each of the variables, and no others.
  rdf::Batch take(std::span<const uint32_t> ids, std::span<const rdf::Variable> variables) const;

 private:
  std::vector<rdf::Batch> chunks_;
  /// The last chunk gathers small pieces.
  bool is_last_open_ = false;
  std::map<rdf::Variable, Cells> cells_;
  std::shared_ptr<rdf::Batch> owners_ = std::make_shared<rdf::Batch>();
  size_t rows_ = 0;
  bool has_counts_ = false;
};

}  // namespace weft::execops
