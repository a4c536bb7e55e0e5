#pragma once

#include <memory>

#include "federation/source_config.h"
#include "federation/sql/database_error.h"
#include "federation/sql/mapping/mapping.h"
#include "federation/sql/row_block.h"
#include "federation/sql/sql_text.h"

namespace weft::federation::sql {

/// A read-only session, for one thread at a time. Every method blocks, and throws DatabaseError or Cancelled, after
/// which the session is only fit to be destroyed. Destroying it ends its statement in the database.
class Connection {
 public:
  explicit Connection(Patience first_patience) : patience(std::move(first_patience)) {}
  virtual ~Connection() = default;

  /// `statement` must last until its rows are read.
  virtual void start(const Statement& statement) = 0;
  /// Adds rows to an empty block until it is full or they come slowly. Returns false once the result has ended.
  virtual bool read(RowBlock& block, size_t rows) = 0;

  /// From now on, all its statements see the database as it was at one moment: now, or the one that `shared` names.
  /// Returns a name for other sessions to pass, or nothing if they cannot share it. Trino has no snapshots, and any
  /// name.
  virtual std::string hold_snapshot(const std::string& shared) = 0;

  /// Asked of an idle session: false if what it has cached may be out of date, so that it has to be replaced.
  virtual bool is_current() { return true; }

  /// Whether a primary key may hold a NULL that has not been looked for. The caller is then to look.
  virtual bool has_unchecked_keys() { return false; }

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

}  // namespace weft::federation::sql
