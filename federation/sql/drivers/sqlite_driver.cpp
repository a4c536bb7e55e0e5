#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <thread>
#include <utility>

#include "federation/sql/drivers/sqlite_functions.h"
#include "federation/sql/drivers/sqlite_schema.h"
#include "federation/sql/drivers/sqlite_value.h"
#include "sparql/algebra.h"

namespace weft::federation::sql {
namespace {

using Cause = DatabaseError::Cause;

constexpr int kInstructionsPerCheck = 10'000;
constexpr std::chrono::milliseconds kLockRetry{5};

/// Inode, size, and when the file last changed. Nothing if it is missing.
std::optional<std::array<int64_t, 4>> version_of(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return std::nullopt;
  return std::array<int64_t, 4>{static_cast<int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
                                status.st_ctim.tv_nsec};
}

class SqliteConnection final : public Connection {
 public:
  SqliteConnection(const std::filesystem::path& file, const Patience& first_patience)
      : Connection(first_patience), file_(file), file_version_(version_of(file)) {
    if (!file_version_) {
      throw DatabaseError(Cause::Other, fmt::format("cannot be opened: {}; check the path in 'url'",
                                                    std::generic_category().message(errno)));
    }

    sqlite3* opened = nullptr;
    const int result = sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(opened);
    check(result);
    sqlite3_progress_handler(opened, kInstructionsPerCheck, gives_up, this);
    sqlite3_busy_handler(opened, waits_for_lock, this);
    add_sparql_functions(opened, function_failure_);
    data_version_ = data_version();
  }

  // SQLite would trust its cached pages if a copy with the same count of changes were written over the file.
  bool is_current() override { return version_of(file_) == file_version_ && data_version() == data_version_; }

  // A session does not outlast a change, so once is enough.
  bool has_unchecked_keys() override { return std::exchange(is_new_, false); }

  void start(const Statement& statement) override {
    statement_ = &statement;
    running_ = prepare(statement.text);
    int index = 0;
    for (const Parameter& parameter : statement.parameters) {
      if (parameter.function) {
        check(bind_row_function(running_.get(), ++index, *parameter.function));
      } else {
        bind(++index, std::get<RawValue>(parameter.value));
      }
    }
  }

  bool read(RowBlock& block, size_t rows) override {
    static const Column untyped{.type = ValueType::Any};
    block.width = sqlite3_column_count(running_.get());
    for (; !block.is_full(rows); ++block.rows) {
      deadline_.reset();
      const int result = sqlite3_step(running_.get());
      if (result == SQLITE_DONE) {
        running_.reset();
        return false;
      }
      if (result != SQLITE_ROW) check(result);
      for (size_t i = 0; i < block.width; ++i) {
        sqlite3_value* value = sqlite3_column_value(running_.get(), static_cast<int>(i));
        const Column& column = statement_->columns.empty() ? untyped : *statement_->columns[i];
        add_sqlite_value(block, value, column);
      }
    }
    return true;
  }

  std::string hold_snapshot(const std::string& /*shared*/) override {
    ask("BEGIN");
    return {};
  }

  std::string schema_version(const std::vector<std::string>& /*mapped*/) override {
    // The text and not SQLite's counter, which a copy written over the file may share.
    return ask("SELECT encoding || ' ' || (SELECT coalesce(group_concat(sql), '') FROM sqlite_schema) FROM "
               "pragma_encoding")
        .at(0)
        .at(0);
  }

  std::vector<std::string> table_names() override {
    return ask_column(
        "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name");
  }

  std::optional<Table> describe_table(const std::vector<Identifier>& name) override {
    if (name.size() > 2 || (name.size() == 2 && lower_case(name[0].text) != "main")) return std::nullopt;
    const auto found = ask("SELECT name FROM pragma_table_list(?)", {name.back().text});
    if (found.empty()) return std::nullopt;
    Table table{.name = found[0][0], .sql = sqlite_name(found[0][0])};
    table.columns = sqlite_columns(prepare("SELECT * FROM " + table.sql).get());
    complete_sqlite_table(*this, database_.get(), table);
    return with_encoding(std::move(table));
  }

  Table describe_query(const std::string& query) override {
    // Or a misspelt "column" would be a string. At other times, stored views may rely on that.
    sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    // As a subquery it must be one SELECT, but there its columns would be renamed if two had one name.
    prepare("SELECT * FROM " + as_subquery(query));
    Table view{.sql = as_subquery(query), .columns = sqlite_columns(prepare(query).get())};
    sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_DQS_DML, 1, nullptr);
    complete_sqlite_view(*this, view);
    return with_encoding(std::move(view));
  }

 private:
  using Prepared = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  std::string data_version() { return ask_column("PRAGMA data_version").at(0); }

  /// UTF-16 is not in the order of its code points.
  Table with_encoding(Table table) {
    const bool is_utf8 = ask("PRAGMA encoding").at(0).at(0) == "UTF-8";
    for (Column& column : table.columns) column.narrow_encoding = !is_utf8;
    return table;
  }

  static int gives_up(void* connection) {
    auto& self = *static_cast<SqliteConnection*>(connection);
    if (!self.deadline_) self.deadline_ = self.patience.deadline();
    return self.patience.stop.stop_requested() || std::chrono::steady_clock::now() > *self.deadline_ ? 1 : 0;
  }

  static int waits_for_lock(void* connection, int /*attempts*/) {
    std::this_thread::sleep_for(kLockRetry);
    return gives_up(connection) == 0 ? 1 : 0;
  }

  void check(int result, Cause of_plain_error = Cause::Other) const {
    if (result == SQLITE_OK) return;
    if (patience.stop.stop_requested()) throw Cancelled();
    if (function_failure_) std::rethrow_exception(function_failure_);
    if (result == SQLITE_INTERRUPT || result == SQLITE_BUSY) throw patience.timed_out();
    // SQLite would speak of an attempt to write.
    if (sqlite3_extended_errcode(database_.get()) == SQLITE_READONLY_ROLLBACK) {
      throw DatabaseError(
          Cause::Other,
          "has a journal that a writer left unfinished; open it once with a program that may write to it");
    }
    if (result == SQLITE_READONLY) {
      throw DatabaseError(Cause::Other,
                          "is in WAL mode, for which SQLite must make files beside it; let weft write to its folder, "
                          "or run PRAGMA journal_mode=DELETE on it");
    }
    throw DatabaseError(result == SQLITE_ERROR ? of_plain_error : Cause::Other,
                        fmt::format("reports: {}", sqlite3_errmsg(database_.get())));
  }

  Prepared prepare(const std::string& text) {
    deadline_.reset();
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(database_.get(), text.c_str(), -1, &prepared, nullptr), Cause::Statement);
    return {prepared, sqlite3_finalize};
  }

  void bind(int index, const RawValue& value) {
    sqlite3_stmt* to = running_.get();
    check(std::visit(
        sparql::Overloaded{[&](int64_t number) { return sqlite3_bind_int64(to, index, number); },
                           [&](double number) { return sqlite3_bind_double(to, index, number); },
                           [&](const std::string& text) {
                             return sqlite3_bind_text64(to, index, text.data(), text.size(), nullptr, SQLITE_UTF8);
                           },
                           [&](const Blob& blob) {
                             return sqlite3_bind_blob64(to, index, blob.bytes.data(), blob.bytes.size(), nullptr);
                           }},
        value));
  }

  std::filesystem::path file_;
  std::optional<std::array<int64_t, 4>> file_version_;
  std::string data_version_;
  bool is_new_ = true;
  std::exception_ptr function_failure_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  const Statement* statement_ = nullptr;
  Prepared running_{nullptr, sqlite3_finalize};
  /// Set once a step turns out slow, so that quick ones never read the clock.
  std::optional<std::chrono::steady_clock::time_point> deadline_;
};

class SqliteDriver final : public Driver {
 public:
  explicit SqliteDriver(const std::filesystem::path& file)
      : address_("sqlite:" + file.lexically_normal().string()), file_(std::filesystem::absolute(file)) {}

  std::string address() const override { return address_; }
  const Dialect& dialect() const override { return kSqlite; }
  std::unique_ptr<Connection> connect(const Patience& patience) const override {
    return std::make_unique<SqliteConnection>(file_, patience);
  }

 private:
  std::string address_;
  std::filesystem::path file_;
};

}  // namespace

std::unique_ptr<Driver> make_sqlite_driver(const SourceConfig& config) {
  std::string_view path = std::string_view(config.url).substr(config.url.find(':') + 1);
  if (path.starts_with("//")) path.remove_prefix(2);
  if (path.empty()) throw InputError("the 'url' names no file; write it as sqlite:PATH");
  return std::make_unique<SqliteDriver>(config.directory / path);
}

}  // namespace weft::federation::sql
