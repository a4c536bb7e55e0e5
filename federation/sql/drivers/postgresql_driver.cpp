#include <fmt/core.h>
#include <libpq-fe.h>
#include <poll.h>

#include <sstream>

#include "federation/sql/drivers/abandonable.h"
#include "federation/sql/drivers/postgresql_schema.h"
#include "federation/sql/drivers/postgresql_url.h"
#include "federation/sql/drivers/socket_waiter.h"
#include "federation/sql/spelling.h"
#include "sparql/algebra.h"

namespace weft::federation::sql {
namespace {

using Cause = DatabaseError::Cause;
using Clock = std::chrono::steady_clock;
using Session = std::unique_ptr<PGconn, void (*)(PGconn*)>;
using Result = std::unique_ptr<PGresult, void (*)(PGresult*)>;

/// Makes a statement read-only, and the text of values the same whatever the server's settings. The order in which
/// weft writes its joins means nothing, so the server is to choose one for more tables than it usually does.
/// Where it overestimates a union of joins, compiling the statement takes far longer than running it.
///
/// It goes before each statement, in the same transaction and round trip. Behind a pooler such as PgBouncer, settings
/// of the session would stay with other clients, and be missing from weft's next statement.
constexpr const char* kSettings =
    "SELECT set_config('transaction_read_only', 'on', true), set_config('DateStyle', 'ISO', true), "
    "set_config('TimeZone', 'UTC', true), set_config('extra_float_digits', '3', true), "
    "set_config('bytea_output', 'hex', true), set_config('IntervalStyle', 'iso_8601', true), "
    "set_config('join_collapse_limit', '12', true), set_config('from_collapse_limit', '12', true), "
    "set_config('jit', 'off', true)";

std::string parameter_text(const RawValue& value) {
  return std::visit(sparql::Overloaded{[](const std::string& text) { return text; },
                                       [](const Blob& blob) { return "\\x" + hex(blob.bytes); },
                                       [](auto number) { return fmt::format("{}", number); }},
                    value);
}

std::string parameter_text(const std::vector<RawValue>& array) {
  std::string text = "{";
  for (const RawValue& value : array) {
    text += text.size() == 1 ? "\"" : ",\"";
    for (const char c : parameter_text(value)) text.append(c == '"' || c == '\\' ? "\\" : "") += c;
    text += '"';
  }
  return text + "}";
}

/// Binary values come as "\\x" and digits in lower case.
void append_field(std::string& out, std::string_view text, ValueType type) {
  if (type != ValueType::Binary) return append_value(out, text, type);
  for (const char digit : text.substr(2)) out += digit >= 'a' ? static_cast<char>(digit - 32) : digit;
}

Session open_session(const PostgreSqlOptions& options) {
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : options) {
    keywords.push_back(keyword.c_str());
    values.push_back(value.c_str());
  }
  keywords.push_back(nullptr);
  values.push_back(nullptr);
  Session session(PQconnectdbParams(keywords.data(), values.data(), 0), PQfinish);
  if (PQstatus(session.get()) == CONNECTION_OK) return session;
  // There is a line for each address that was tried, and the one that got furthest need not be the first.
  std::string causes;
  std::istringstream lines(PQerrorMessage(session.get()));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('\t')) causes.append(causes.empty() ? "" : "; ").append(line);
  }
  throw unreachable(causes);
}

class PostgreSqlConnection final : public Connection {
 public:
  PostgreSqlConnection(const PostgreSqlOptions& options, const Patience& first_patience) : Connection(first_patience) {
    connect(options);
    PQsetnonblocking(session(), 1);
    PQsetNoticeProcessor(
        session(), [](void*, const char*) {}, nullptr);
    check(PQenterPipelineMode(session()));
  }

  ~PostgreSqlConnection() override {
    if (PQtransactionStatus(session()) == PQTRANS_ACTIVE) cancel();
  }

  void start(const Statement& statement) override {
    statement_ = &statement;
    std::vector<std::string> texts;
    std::vector<const char*> values;
    texts.reserve(statement.parameters.size());
    values.reserve(statement.parameters.size());
    for (const Parameter& parameter : statement.parameters) {
      values.push_back(
          texts.emplace_back(std::visit([](const auto& value) { return parameter_text(value); }, parameter.value))
              .c_str());
    }
    if (sends_settings_) send(kSettings, {});
    send(statement.text.c_str(), values);
    check(PQpipelineSync(session()));
    for (int unsent = PQflush(session()); unsent != 0; unsent = PQflush(session())) {
      check(unsent > 0);
      wait_patiently(POLLIN | POLLOUT);
      check(PQconsumeInput(session()));
    }
    while (sends_settings_ && next_result()) continue;
    PQsetSingleRowMode(session());
  }

  bool read(RowBlock& block, size_t rows) override {
    while (!block.is_full(rows)) {
      if (block.rows > 0 && !has_result_within(kLinger)) return true;
      const Result result = next_of_statement();
      if (!result) return false;
      if (PQresultStatus(result.get()) == PGRES_SINGLE_TUPLE) add_row(*result, block);
    }
    return true;
  }

  std::string hold_snapshot(const std::string& shared) override {
    sends_settings_ = false;  // A snapshot is chosen before any query. After it, the settings last as long as it does.
    ask("BEGIN ISOLATION LEVEL REPEATABLE READ");
    if (!shared.empty()) ask("SET TRANSACTION SNAPSHOT " + quote(shared, '\''));
    ask(kSettings);
    return shared.empty() ? ask_column("SELECT pg_export_snapshot()").at(0) : shared;
  }

  std::string schema_version(const std::vector<std::string>& /*mapped*/) override {
    return postgresql_schema_version(*this);
  }
  std::vector<std::string> table_names() override { return postgresql_table_names(*this); }

  std::optional<Table> describe_table(const std::vector<Identifier>& name) override {
    std::optional<Table> table = describe_postgresql_table(*this, name);
    if (table) note_encoding(table->columns);
    return table;
  }

  Table describe_query(const std::string& query) override {
    const Statement statement{.text = fmt::format("SELECT * FROM {} v LIMIT 0", as_subquery(query))};
    start(statement);
    std::vector<Column> columns;
    while (const Result result = next_of_statement()) {
      for (int i = 0; i < PQnfields(result.get()); ++i) {
        columns.push_back(
            postgresql_column(PQfname(result.get(), i), PQftype(result.get(), i), PQfmod(result.get(), i)));
      }
    }
    note_encoding(columns);
    return describe_postgresql_query(*this, query, std::move(columns));
  }

 private:
  PGconn* session() const { return session_.get(); }

  /// In one blocking call, since PQconnectPoll ignores `connect_timeout` and so never gets past a silent host of a
  /// list.
  void connect(PostgreSqlOptions options) {
    options.try_emplace("connect_timeout",
                        std::to_string(std::chrono::ceil<std::chrono::seconds>(2 * patience.timeout).count()));
    const auto opened = std::make_shared<Session>(nullptr, PQfinish);
    run_or_abandon([opened, options] { *opened = open_session(options); }, patience);
    session_ = std::move(*opened);
  }

  void cancel() const {
    try_briefly([handle = std::shared_ptr<PGcancel>(PQgetCancel(session()), PQfreeCancel)] {
      std::array<char, 256> ignored{};
      PQcancel(handle.get(), ignored.data(), ignored.size());
    });
  }

  void send(const char* text, const std::vector<const char*>& values) const {
    check(PQsendQueryParams(session(), text, static_cast<int>(values.size()), nullptr, values.data(), nullptr, nullptr,
                            0));
  }

  void check(int succeeded) const {
    if (succeeded == 0) throw broken_off(PQerrorMessage(session()));
  }

  void wait_patiently(short events) const {
    if (!waiter_.wait(PQsocket(session()), events, patience.deadline(), patience.stop)) throw patience.timed_out();
  }

  bool has_result_within(std::chrono::milliseconds time) const {
    while (PQisBusy(session()) != 0) {
      if (!waiter_.wait(PQsocket(session()), POLLIN, Clock::now() + time, patience.stop)) return false;
      check(PQconsumeInput(session()));
    }
    return true;
  }

  /// Null after the last.
  Result next_result() const {
    while (PQisBusy(session()) != 0) {
      wait_patiently(POLLIN);
      check(PQconsumeInput(session()));
    }
    Result result(PQgetResult(session()), PQclear);
    if (!result || PQresultStatus(result.get()) != PGRES_FATAL_ERROR) return result;
    const char* code = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
    check(code != nullptr);
    const std::string_view state = code;
    const bool denied = state == "42501";
    const Cause cause = state.starts_with("42") && !denied                    ? Cause::Statement
                        : state.starts_with("57P") || state.starts_with("08") ? Cause::Disconnected
                                                                              : Cause::Other;
    throw DatabaseError(cause, fmt::format("reports: {}", PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY)));
  }

  /// The same, and after the last it takes the end of the pipeline too.
  Result next_of_statement() const {
    Result result = next_result();
    if (!result) next_result();
    return result;
  }

  void add_row(const PGresult& row, RowBlock& block) const {
    block.width = PQnfields(&row);
    for (int i = 0; i < static_cast<int>(block.width); ++i) {
      const std::string_view text(PQgetvalue(&row, 0, i), PQgetlength(&row, 0, i));
      if (text.empty() && PQgetisnull(&row, 0, i) != 0) {
        block.end_cell(std::nullopt);
        continue;
      }
      const ValueType type = statement_->type_of(i);
      append_field(block.text, text, type);
      block.end_cell(type);
    }
    ++block.rows;
  }

  void note_encoding(std::vector<Column>& columns) const {
    const char* encoding = PQparameterStatus(session(), "server_encoding");
    for (Column& column : columns) column.narrow_encoding = encoding == nullptr || std::string_view(encoding) != "UTF8";
  }

  SocketWaiter waiter_;
  Session session_{nullptr, PQfinish};
  bool sends_settings_ = true;
  const Statement* statement_ = nullptr;
};

class PostgreSqlDriver final : public Driver {
 public:
  explicit PostgreSqlDriver(PostgreSqlOptions options) : options_(std::move(options)) {}

  std::string address() const override { return postgresql_address(options_); }
  const Dialect& dialect() const override { return kPostgreSql; }
  std::unique_ptr<Connection> connect(const Patience& patience) const override {
    return std::make_unique<PostgreSqlConnection>(options_, patience);
  }

 private:
  PostgreSqlOptions options_;
};

}  // namespace

std::unique_ptr<Driver> make_postgresql_driver(const SourceConfig& config) {
  return std::make_unique<PostgreSqlDriver>(postgresql_options(config));
}

}  // namespace weft::federation::sql
