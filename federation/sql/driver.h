#pragma once

#include <chrono>
#include <memory>
#include <stop_token>

#include "federation/source_config.h"
#include "federation/sql/mapping.h"
#include "federation/sql/select.h"
#include "weft/error.h"

namespace weft::federation::sql {

/// Its message continues the sentence "source 'NAME' ...".
class DatabaseError : public Error {
 public:
  enum class Cause : uint8_t {
    Statement,     // It is wrong, or names what does not exist.
    Disconnected,  // Another connection may work.
    Other,
  };

  DatabaseError(Cause cause, const std::string& message) : Error(message), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// From the messages of a client library.
DatabaseError unreachable(std::string_view message);
DatabaseError broken_off(std::string_view message);
/// `found` is, for example, "a BLOB".
DatabaseError bad_value(std::string_view column, std::string_view found);
std::string first_line(std::string_view message);

/// When a call that blocks gives up: with Cancelled on a stop, and with `timed_out()` after a silence.
struct Patience {
  std::stop_token stop;
  std::chrono::milliseconds timeout{0};  // 0 for none.

  std::chrono::steady_clock::time_point deadline() const;
  DatabaseError timed_out() const;
};

/// Rows of a result, each value in its canonical spelling.
struct RowBlock {
  struct Cell {
    size_t end = 0;                 // In `text`; it begins where the one before it ends.
    std::optional<ValueType> type;  // Nothing for NULL.
  };

  size_t width = 0;
  size_t rows = 0;
  std::string text;
  std::vector<Cell> cells;

  void clear() {
    rows = 0;
    text.clear();
    cells.clear();
  }
  /// Makes a cell of what was appended to `text` since the last one.
  void end_cell(std::optional<ValueType> type) { cells.push_back({text.size(), type}); }
  /// Whether it holds `wanted` rows, or fewer that are very long.
  bool is_full(size_t wanted) const { return rows >= wanted || text.size() >= (size_t{8} << 20); }

  std::optional<ValueType> type(size_t row, size_t column) const { return cells[row * width + column].type; }
  std::string_view spelling(size_t row, size_t column) const {
    const size_t cell = row * width + column;
    return {text.data() + (cell == 0 ? 0 : cells[cell - 1].end), text.data() + cells[cell].end};
  }
};

/// A read-only session, for one thread at a time. Every method blocks, and throws DatabaseError or Cancelled, after
/// which the session is only fit to be destroyed. Destroying it ends its statement in the database.
class Connection {
 public:
  virtual ~Connection() = default;

  /// `statement` must last until its rows are read.
  virtual void start(const Statement& statement) = 0;
  /// Adds rows to an empty block until it is full or they come slowly. Returns false once the result has ended.
  virtual bool read(RowBlock& block, size_t rows) = 0;

  /// From now on, all its statements see the database as it was at one moment: now, or the one that `shared` names.
  /// Returns a name for other sessions to pass, or nothing if they cannot share it.
  virtual std::string hold_snapshot(const std::string& shared) = 0;

  /// Asked of an idle session: false if what it has cached may be out of date, so that it has to be replaced.
  virtual bool is_current() { return true; }

  /// Differs from the last whenever the tables, their columns or their keys do. Empty if there is no telling.
  /// `mapped` are the tables and queries of the mapping, as they stand after FROM; none for the Direct Mapping.
  virtual std::string schema_version(const std::vector<std::string>& mapped) = 0;
  /// The tables that the Direct Mapping covers.
  virtual std::vector<std::string> table_names() = 0;
  /// Nothing if there is no such table.
  virtual std::optional<Table> describe_table(const std::vector<Identifier>& name) = 0;
  virtual Table describe_query(const std::string& query) = 0;

  /// The whole of a small result as text, with NULL empty.
  std::vector<std::vector<std::string>> ask(std::string text, const std::vector<std::string>& arguments = {});
  std::vector<std::string> ask_column(std::string text);
  /// The same, of the statement that has been started.
  std::vector<std::vector<std::string>> read_texts();

  Patience patience;
  /// Whether `check_primary_keys` has passed. Only SQLite needs that, whose sessions do not outlast a change.
  bool has_checked_keys = false;
};

/// One database. Making a driver contacts nothing.
class Driver {
 public:
  virtual ~Driver() = default;

  /// Holds no password.
  virtual std::string address() const = 0;
  virtual const Dialect& dialect() const = 0;
  /// Blocks. Safe from many threads.
  virtual std::unique_ptr<Connection> connect(const Patience& patience) const = 0;
};

/// Each throws InputError for a bad `config.url`. The first chooses among the others by its scheme, and also
/// checks `config.base`.
std::unique_ptr<Driver> make_driver(const SourceConfig& config);
std::unique_ptr<Driver> make_postgresql_driver(const SourceConfig& config);
std::unique_ptr<Driver> make_sqlite_driver(const SourceConfig& config);
std::unique_ptr<Driver> make_mariadb_driver(const SourceConfig& config);
std::unique_ptr<Driver> make_odbc_driver(const SourceConfig& config);
std::unique_ptr<Driver> make_trino_driver(const SourceConfig& config);

/// For a dialect whose placeholder is a zero byte: the text, with a literal in each one's place.
std::string with_values(const Statement& statement, std::string (*literal)(const Parameter&));

/// How a query stands after FROM.
std::string as_subquery(const std::string& query);
std::string lower_case(std::string text);

}  // namespace weft::federation::sql
