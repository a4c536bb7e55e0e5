#include <errmsg.h>
#include <fmt/core.h>
#include <mysql.h>
#include <poll.h>
#include <sys/socket.h>

#include <functional>
#include <mutex>

#include "federation/sql/drivers/mariadb_schema.h"
#include "federation/sql/drivers/server_url.h"
#include "federation/sql/drivers/socket_waiter.h"
#include "federation/sql/spelling.h"
#include "rdf/unicode.h"

namespace weft::federation::sql {
namespace {

using Cause = DatabaseError::Cause;
using Clock = std::chrono::steady_clock;

/// The quotes and the || of standard SQL, which R2RML prescribes, a server that waits for a paused reader,
/// hash joins where no index serves, and recursions that are not cut short. Its cache of subqueries would take "a" for
/// "A".
constexpr const char* kSessionSettings =
    "SET sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT,NO_UNSIGNED_SUBTRACTION', time_zone = '+00:00',"
    "  net_write_timeout = 86400, autocommit = 1, "
    "max_sort_length = 4096, sql_select_limit = 18446744073709551615, sql_auto_is_null = 0"
    "/*M! , join_cache_level = 8, max_recursive_iterations = 4294967295, "
    "optimizer_switch = 'subquery_cache=off' */";

class MariaDbConnection final : public Connection {
 public:
  MariaDbConnection(ServerAddress address, const Patience& first_patience)
      : Connection(first_patience), address_(std::move(address)) {
    connect();
  }

  ~MariaDbConnection() override {
    if (!running_) return;
    const unsigned long thread = mysql_thread_id(session());
    hang_up();
    std::optional<MariaDbConnection> second;
    try {
      second.emplace(address_, Patience{{}, kCancelWait}).ask(fmt::format("KILL QUERY {}", thread));
    } catch (const DatabaseError&) {
      // The statement then ends when it next has rows to send.
      if (second) second->hang_up();
    }
  }

  void start(const Statement& statement) override {
    statement_ = &statement;
    text_ = with_values(statement, mariadb_literal);
    running_ = true;
    resume_ = [this](int ready) { return mysql_real_query_cont(&failed_, session(), ready); };
    awaited_ = mysql_real_query_start(&failed_, session(), text_.data(), text_.size());
    finish_call();
    if (failed_ != 0) fail();
    result_.reset(mysql_use_result(session()));
    if (!result_ && mysql_errno(session()) != 0) fail();
    running_ = result_ != nullptr;
    resume_ = [this](int ready) { return mysql_fetch_row_cont(&row_, result_.get(), ready); };
  }

  bool read(RowBlock& block, size_t rows) override {
    while (running_ && !block.is_full(rows)) {
      if (awaited_ == 0) awaited_ = mysql_fetch_row_start(&row_, result_.get());
      if (awaited_ != 0 && block.rows > 0 && !finish_call_by(Clock::now() + kLinger)) return true;
      finish_call();
      if (row_ != nullptr) {
        add_row(block);
        continue;
      }
      if (mysql_errno(session()) != 0) fail();  // An error looks like the end.
      running_ = false;
      result_.reset();
    }
    return running_;
  }

  std::string hold_snapshot(const std::string& /*shared*/) override {
    ask("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    ask("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    return {};
  }

  std::string schema_version(const std::vector<std::string>& mapped) override {
    return mariadb_schema_version(*this, mapped);
  }
  std::vector<std::string> table_names() override { return mariadb_table_names(*this); }

  std::optional<Table> describe_table(const std::vector<Identifier>& name) override {
    const std::optional<Table> table = find_mariadb_table(*this, name);
    return table ? std::optional(described(*table)) : std::nullopt;
  }

  Table describe_query(const std::string& query) override { return described({.sql = as_subquery(query)}); }

 private:
  MYSQL* session() const { return session_.get(); }

  void connect() {
    const auto given = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
    const unsigned no_local_files = 0;
    const my_bool yes = 1;
    mysql_options(session(), MYSQL_OPT_NONBLOCK, nullptr);
    mysql_options(session(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
    mysql_options(session(), MYSQL_OPT_LOCAL_INFILE, &no_local_files);
    if (address_.uses_tls) {
      mysql_options(session(), MYSQL_OPT_SSL_ENFORCE, &yes);
      mysql_options(session(), MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &yes);
      mysql_options(session(), MYSQL_OPT_SSL_CA, given(address_.ca_file));
    }
    // The library would take "localhost" for its default socket, whatever the port.
    const unsigned protocol = address_.socket.empty() ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET;
    mysql_options(session(), MYSQL_OPT_PROTOCOL, &protocol);
    resume_ = [this](int ready) { return mysql_real_connect_cont(&connected_, session(), ready); };
    awaited_ = mysql_real_connect_start(&connected_, session(), given(address_.host), given(address_.user),
                                        address_.password.c_str(), given(address_.database), address_.port,
                                        given(address_.socket), 0);
    finish_call();
    if (connected_ == nullptr) throw unreachable(mysql_error(session()));
  }

  /// False if the library's call is still waiting at the deadline.
  bool finish_call_by(Clock::time_point deadline) {
    while (awaited_ != 0) {
      const int ready = awaited_ & (MYSQL_WAIT_READ | MYSQL_WAIT_WRITE);
      const int events =
          ((ready & MYSQL_WAIT_READ) != 0 ? POLLIN : 0) | ((ready & MYSQL_WAIT_WRITE) != 0 ? POLLOUT : 0);
      if (!waiter_.wait(mysql_get_socket(session()), static_cast<short>(events), deadline, patience.stop)) return false;
      awaited_ = resume_(ready);
    }
    return true;
  }

  void finish_call() {
    try {
      if (awaited_ != 0 && !finish_call_by(patience.deadline())) throw patience.timed_out();
    } catch (...) {
      if (connected_ == nullptr) hang_up();  // No destructor will.
      throw;
    }
  }

  /// Makes the call that is under way fail, and keeps the library from reading the rest of a result.
  void hang_up() {
    do {
      shutdown(mysql_get_socket(session()), SHUT_RDWR);
      if (awaited_ != 0) awaited_ = resume_(awaited_);
    } while (awaited_ != 0);
    running_ = false;
    result_.reset();
  }

  [[noreturn]] void fail() {
    constexpr unsigned kConnectionKilled = 1927;
    constexpr unsigned kIdleTooLong = 4031;  // MySQL's.
    constexpr unsigned kMixedCollations = 1267;
    const unsigned code = mysql_errno(session());
    const std::string message = mysql_error(session());
    running_ = false;
    const std::string_view state = mysql_sqlstate(session());
    if (code == CR_SERVER_GONE_ERROR || code == CR_SERVER_LOST || code == kConnectionKilled || code == kIdleTooLong ||
        state.starts_with("08")) {
      throw broken_off(message);
    }
    const bool is_wrong = state.starts_with("42") || code == kMixedCollations;
    throw DatabaseError(is_wrong ? Cause::Statement : Cause::Other, "reports: " + message);
  }

  void add_row(RowBlock& block) const {
    const unsigned long* sizes = mysql_fetch_lengths(result_.get());
    block.width = mysql_num_fields(result_.get());
    for (size_t i = 0; i < block.width; ++i) {
      const ValueType type = statement_->type_of(i);
      const std::string_view value(row_[i], sizes[i]);
      // Its utf8mb4 takes surrogates too, and they begin with this byte.
      if (type == ValueType::Text && value.find('\xED') != std::string_view::npos && !rdf::is_utf8(value)) {
        throw bad_value(mysql_fetch_field_direct(result_.get(), i)->name, "text that is not UTF-8");
      }
      if (row_[i] != nullptr) append_value(block.text, value, type);
      block.end_cell(row_[i] != nullptr ? std::optional(type) : std::nullopt);
    }
    ++block.rows;
  }

  /// By name where it can, since * leaves out those that are INVISIBLE.
  std::string all_columns(const Table& table) {
    if (table.name.empty()) return "*";
    std::string names;
    for (const auto& row : ask("SHOW COLUMNS FROM " + table.sql))
      names += (names.empty() ? "" : ", ") + quote(row[0], '`');
    return names;
  }

  Table described(Table table) {
    const Statement statement{.text = fmt::format("SELECT {} FROM {} v LIMIT 0", all_columns(table), table.sql)};
    start(statement);
    while (const MYSQL_FIELD* field = mysql_fetch_field(result_.get())) table.columns.push_back(mariadb_column(*field));
    RowBlock none;
    read(none, 1);
    complete_mariadb_table(*this, table);
    return table;
  }

  ServerAddress address_;
  SocketWaiter waiter_;
  std::unique_ptr<MYSQL, void (*)(MYSQL*)> session_{mysql_init(nullptr), mysql_close};
  std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)> result_{nullptr, mysql_free_result};
  const Statement* statement_ = nullptr;
  std::string text_;
  bool running_ = false;

  /// What the library's unfinished call waits for, how to go on with it, and where its outcome goes.
  int awaited_ = 0;
  std::function<int(int)> resume_;
  MYSQL* connected_ = nullptr;
  int failed_ = 0;
  MYSQL_ROW row_ = nullptr;
};

class MariaDbDriver final : public Driver {
 public:
  explicit MariaDbDriver(ServerAddress address) : address_(std::move(address)) {}

  std::string address() const override { return address_.shown; }
  const Dialect& dialect() const override { return kMariaDb; }
  std::unique_ptr<Connection> connect(const Patience& patience) const override {
    static std::once_flag started;  // The library's own start is not safe from many threads.
    std::call_once(started, [] { mysql_library_init(0, nullptr, nullptr); });
    auto connection = std::make_unique<MariaDbConnection>(address_, patience);
    connection->ask(kSessionSettings);
    connection->ask("SET SESSION TRANSACTION READ ONLY");
    return connection;
  }

 private:
  ServerAddress address_;
};

}  // namespace

std::unique_ptr<Driver> make_mariadb_driver(const SourceConfig& config) {
  return std::make_unique<MariaDbDriver>(server_address(
      config, "mariadb://USER@HOST:PORT/DATABASE, and may end in the options tls=true, ca_file=PATH or socket=PATH"));
}

}  // namespace weft::federation::sql
