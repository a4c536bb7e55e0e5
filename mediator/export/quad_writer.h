#pragma once

#include <atomic>
#include <mutex>

#include "federation/quad_reader.h"
#include "federation/repeat_filter.h"
#include "weft/export.h"

namespace weft::mediator {

struct ExportCounts {
  std::atomic<uint64_t> read = 0, written = 0;
};

/// What all the writers of one export share.
struct ExportTarget {
  ExportOptions options;
  std::function<void(std::string_view)> output;
  ExportCounts& counts;
  federation::RepeatFilter repeats;
  std::mutex output_mutex, repeats_mutex;
};

/// Drops the quads that are repeats or belong to other shards, and writes the rest. One for each thread.
class QuadWriter final : public federation::QuadSink {
 public:
  explicit QuadWriter(ExportTarget& target);

  void add(const federation::QuadText& quad, federation::Standing standing) override;
  /// One that the target's filter has put off.
  void add_record(federation::RepeatFilter::Record record);
  void flush();

 private:
  bool is_wanted(const federation::QuadText& quad, federation::Standing standing);
  void write(const federation::QuadText& quad);
  void append(std::initializer_list<std::string_view> pieces);
  void end_subject();

  ExportTarget& target_;
  bool groups_by_subject_;
  std::vector<char> text_;
  size_t size_ = 0;
  std::string key_;
  /// Of the Turtle statement that is open, if any.
  std::string subject_, graph_;
  uint64_t read_ = 0, written_ = 0;  // Since the last flush.
};

}  // namespace weft::mediator
