#pragma once

#include <functional>
#include <iosfwd>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "weft/format.h"
#include "weft/statistics.h"
#include "weft/term.h"

namespace weft {

namespace mediator {
class RunningQuery;
}

/// The answer to one query, read once, as it arrives. One thread reads it; any may cancel it or ask for statistics.
/// Reading throws the query's failure, so an answer that ends without an exception is whole, but for `missing_sources`.
/// Dropping it stops the query.
class Results {
  class Stream;

 public:
  enum class Form { Solutions, Boolean, Graph };

  /// The row that the iterator is at.
  class Row {
   public:
    Term operator[](size_t column) const;
    /// Throws InputError if the answer has no such variable.
    Term operator[](std::string_view variable) const;

   private:
    friend class Results;
    explicit Row(Stream& stream) : stream_(&stream) {}
    Stream* stream_;
  };

  class Iterator {
   public:
    using value_type = Row;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Row row) : row_(row) {}
    const Row& operator*() const { return row_; }
    Iterator& operator++();
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const;

   private:
    Row row_;
  };

  Results(Results&&) noexcept;
  Results& operator=(Results&&) noexcept;
  ~Results();

  Form form() const;
  /// For a graph: subject, predicate and object.
  const std::vector<std::string>& variables() const;

  Iterator begin();
  static std::default_sentinel_t end() { return {}; }
  /// Hands each row to `sink` as it arrives, on this thread. If the sink returns false, the query is stopped.
  void push_to(const std::function<bool(const Row&)>& sink);
  /// The answer to an ASK.
  bool boolean();
  /// Writes the answer from the row that the iterator is at, a piece at a time. Throws InputError, before any piece, if
  /// the format cannot hold it.
  void write(Format format, const std::function<void(std::string_view)>& output);
  void write(Format format, std::ostream& output);

  /// Whether the answer has been read to its end, and is whole. Within `write`, true for the last piece alone.
  bool is_read() const;
  uint64_t rows_read() const;
  /// Whether its failure is that it passed the setting `timeout`.
  bool has_timed_out() const;

  /// Reading then throws Cancelled.
  void cancel();
  Statistics statistics() const;
  /// What the user should know although the query went on, such as a SERVICE SILENT that failed.
  std::vector<std::string> warnings() const;
  /// Under `on_error = "partial"`, the sources whose data the answer lacks.
  std::vector<std::string> missing_sources() const;

 private:
  friend class Mediator;
  friend class PreparedQuery;
  explicit Results(std::unique_ptr<mediator::RunningQuery> query);

  std::unique_ptr<Stream> stream_;
};

}  // namespace weft
