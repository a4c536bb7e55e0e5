#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <thread>

#include "federation/sql/spelling.h"
#include "federation/sql/sqlite_schema.h"
#include "rdf/read/turtle_characters.h"
#include "rdf/xsd/floating.h"
#include "sparql/algebra.h"

namespace weft::federation::sql {
namespace {

using Cause = DatabaseError::Cause;

constexpr int kInstructionsPerCheck = 10'000;
constexpr std::chrono::milliseconds kLockRetry{5};

[[noreturn]] void fail_on_value(const Column& column, std::string_view found) {
  throw DatabaseError(Cause::Other,
                      fmt::format("holds {} in its column {}; mend the row, or convert the value in an rr:sqlQuery",
                                  found, column.sql));
}

void append_text(std::string& out, std::string_view text, const Column& column) {
  if (rdf::find_invalid_utf8(text.data(), text.data() + text.size()) != text.data() + text.size()) {
    fail_on_value(column, "text that is not UTF-8");
  }
  if (column.type == ValueType::DateTime) return append_date_time(out, text);
  if (column.type == ValueType::Time) return append_time(out, text);
  if (column.type == ValueType::Boolean && std::ranges::count(kTrueTexts, text) != 0) text = "true";
  if (column.type == ValueType::Boolean && std::ranges::count(kFalseTexts, text) != 0) text = "false";
  out += text;
}

/// Spells a value as its column's type says, if it is of that type, and else as it is stored. Returns the stored type.
ValueType append_stored(std::string& out, sqlite3_value* value, const Column& column) {
  const int storage = sqlite3_value_type(value);
  if (column.type != ValueType::Any && (storage == SQLITE_BLOB) != (column.type == ValueType::Binary)) {
    fail_on_value(column, storage == SQLITE_BLOB ? "a BLOB" : "a value that is no BLOB");
  }
  if (storage == SQLITE_INTEGER) {
    const int64_t number = sqlite3_value_int64(value);
    if (column.type == ValueType::Boolean && (number == 0 || number == 1)) {
      out += number == 1 ? "true" : "false";
    } else {
      append_integer(out, number);
    }
    return ValueType::Integer;
  }
  if (storage == SQLITE_FLOAT) {
    if (column.type == ValueType::Double || column.type == ValueType::Any) {
      rdf::xsd::append_canonical(out, sqlite3_value_double(value));
    } else {
      append_decimal(out, sqlite3_value_double(value));
    }
    return ValueType::Double;
  }
  const void* data = storage == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
  const std::string_view bytes(static_cast<const char*>(data), sqlite3_value_bytes(value));
  if (storage == SQLITE_BLOB) {
    append_hex(out, bytes);
    return ValueType::Binary;
  }
  append_text(out, bytes, column);
  return ValueType::Text;
}

class SqliteConnection final : public Connection {
 public:
  SqliteConnection(const std::filesystem::path& file, const Patience& first_patience) {
    patience = first_patience;
    struct stat status {};
    if (stat(file.c_str(), &status) != 0) {
      throw DatabaseError(Cause::Other, fmt::format("cannot be opened: {}; check the path in 'url'",
                                                    std::generic_category().message(errno)));
    }
    inode_ = status.st_ino;
    sqlite3* opened = nullptr;
    const int result = sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(opened);
    require(result);
    // Or a misspelt "column" would be a string.
    sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    sqlite3_progress_handler(opened, kInstructionsPerCheck, gives_up, this);
    sqlite3_busy_handler(opened, waits_for_lock, this);
  }

  void start(const Statement& statement) override {
    int moved = 0;
    sqlite3_file_control(database_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved != 0) throw DatabaseError(Cause::Disconnected, "was replaced while it was read; run the query again");
    statement_ = &statement;
    running_ = prepare(statement.text);
    int index = 0;
    for (const Parameter& parameter : statement.parameters) bind(++index, std::get<RawValue>(parameter.value));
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
      if (result != SQLITE_ROW) require(result);
      for (size_t i = 0; i < block.width; ++i) {
        sqlite3_value* value = sqlite3_column_value(running_.get(), static_cast<int>(i));
        const Column& column = statement_->columns.empty() ? untyped : *statement_->columns[i];
        const bool is_null = sqlite3_value_type(value) == SQLITE_NULL;
        block.end_cell(is_null ? std::nullopt : std::optional(append_stored(block.text, value, column)));
      }
    }
    return true;
  }

  std::string hold_snapshot(const std::string& /*shared*/) override {
    ask("BEGIN");
    return {};
  }

  std::string schema_version() override {
    // The text and not SQLite's counter, which a copy written over the file may share.
    return fmt::format("{} {}", inode_, ask("SELECT group_concat(sql) FROM sqlite_schema").at(0).at(0));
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
    // As a subquery it must be one SELECT, but there its columns would be renamed if two had one name.
    prepare("SELECT * FROM " + as_subquery(query));
    Table view{.sql = as_subquery(query), .columns = sqlite_columns(prepare(query).get())};
    complete_sqlite_view(*this, view);
    return with_encoding(std::move(view));
  }

 private:
  using Prepared = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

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

  void require(int result, Cause of_plain_error = Cause::Other) const {
    if (result == SQLITE_OK) return;
    if (patience.stop.stop_requested()) throw Cancelled();
    if (result == SQLITE_INTERRUPT || result == SQLITE_BUSY) throw patience.timed_out();
    throw DatabaseError(result == SQLITE_ERROR ? of_plain_error : Cause::Other,
                        fmt::format("reports: {}", sqlite3_errmsg(database_.get())));
  }

  Prepared prepare(const std::string& text) {
    deadline_.reset();
    sqlite3_stmt* prepared = nullptr;
    require(sqlite3_prepare_v2(database_.get(), text.c_str(), -1, &prepared, nullptr), Cause::Statement);
    return {prepared, sqlite3_finalize};
  }

  void bind(int index, const RawValue& value) {
    sqlite3_stmt* to = running_.get();
    require(std::visit(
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

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  ino_t inode_ = 0;
  const Statement* statement_ = nullptr;
  Prepared running_{nullptr, sqlite3_finalize};
  /// Set once a step turns out slow, so that quick ones never read the clock.
  std::optional<std::chrono::steady_clock::time_point> deadline_;
};

class SqliteDriver final : public Driver {
 public:
  explicit SqliteDriver(std::filesystem::path file) : file_(std::move(file)) {}

  std::string address() const override { return "sqlite:" + file_.string(); }
  const Dialect& dialect() const override { return kSqlite; }
  std::unique_ptr<Connection> connect(const Patience& patience) const override {
    return std::make_unique<SqliteConnection>(file_, patience);
  }

 private:
  std::filesystem::path file_;
};

}  // namespace

std::unique_ptr<Driver> make_sqlite_driver(const SourceConfig& config) {
  std::string_view path = std::string_view(config.url).substr(config.url.find(':') + 1);
  if (path.starts_with("//")) path.remove_prefix(2);
  if (path.empty()) throw InputError("the 'url' names no file; write it as sqlite:PATH");
  return std::make_unique<SqliteDriver>(std::filesystem::absolute(config.directory / path));
}

}  // namespace weft::federation::sql
