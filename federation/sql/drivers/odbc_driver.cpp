#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <deque>
#include <functional>

#include "federation/sql/drivers/abandonable.h"
#include "federation/sql/drivers/mariadb_schema.h"
#include "federation/sql/drivers/odbc_handle.h"
#include "federation/sql/drivers/odbc_url.h"
#include "federation/sql/drivers/postgresql_schema.h"

namespace weft::federation::sql {
namespace {

using Cause = DatabaseError::Cause;
using Rows = std::vector<std::vector<std::string>>;

/// Attributes of PostgreSQL's driver, which holds a whole result in memory unless it is told to use a cursor.
constexpr SQLINTEGER kUseCursor = 65539;
constexpr SQLINTEGER kCursorRows = 65541;

class OdbcConnection final : public Connection {
 public:
  OdbcConnection(const std::string& connection_string, const Patience& first_patience) : Connection(first_patience) {
    environment_.check(SQLSetEnvAttr(environment_.get(), SQL_ATTR_ODBC_VERSION, as_attribute(SQL_OV_ODBC3), 0));
    session_.emplace(SQL_HANDLE_DBC, &environment_);
    set(SQL_ATTR_LOGIN_TIMEOUT, timeout_seconds());
    WideText text(connection_string);
    if (!SQL_SUCCEEDED(SQLDriverConnectW(session_->get(), nullptr, text.data(), SQL_NTS, nullptr, 0, nullptr,
                                         SQL_DRIVER_NOPROMPT))) {
      throw unreachable(session_->complaint().second);
    }
    set(SQL_ATTR_ACCESS_MODE, SQL_MODE_READ_ONLY);
    std::array<char16_t, 4> mark{};
    SQLGetInfoW(session_->get(), SQL_IDENTIFIER_QUOTE_CHAR, mark.data(), sizeof mark, nullptr);
    quote_mark_ = mark[0] == u'`' ? '`' : '"';
    SQLGetInfoW(session_->get(), SQL_IDENTIFIER_CASE, &name_case_, sizeof name_case_, nullptr);
  }

  ~OdbcConnection() override {
    if (running_) SQLCancel(running_->get());
    running_.reset();
    SQLEndTran(SQL_HANDLE_DBC, session_->get(), SQL_ROLLBACK);
    SQLDisconnect(session_->get());
  }

  void adapt_to_product() {
    std::array<char16_t, 64> name{};
    SQLGetInfoW(session_->get(), SQL_DBMS_NAME, name.data(), sizeof name - 2, nullptr);
    const std::string product = to_utf8(name.data());
    if (product == "MariaDB" || product == "MySQL") product_ = Product::MariaDb;
    if (product != "PostgreSQL") return;
    product_ = Product::PostgreSql;
    // So that a moment is spelled as it is without ODBC, and rows stream. Other databases have no common way to say it.
    ask("SELECT set_config('TimeZone', 'UTC', false)");
    set(kUseCursor, 1);
    set(kCursorRows, 2048);
  }

  void start(const Statement& statement) override {
    statement_ = &statement;
    const OdbcHandle& handle = new_statement();
    // A driver need not heed it.
    if (statement.limit <= INT32_MAX)
      SQLSetStmtAttrW(handle.get(), SQL_ATTR_MAX_ROWS, as_attribute(statement.limit.value_or(0)), 0);
    rows_read_ = 0;
    std::deque<Bound> bound;
    for (const Parameter& parameter : statement.parameters) bind(parameter, bound);
    WideText text(statement.text);
    patiently([&] { handle.check(SQLExecDirectW(handle.get(), text.data(), SQL_NTS)); });
  }

  bool read(RowBlock& block, size_t rows) override {
    block.width = column_count();
    const auto late = std::chrono::steady_clock::now() + kLinger;
    bool has_more = true;
    patiently([&] {
      for (; !block.is_full(rows) && (block.rows == 0 || std::chrono::steady_clock::now() < late); ++block.rows) {
        has_more = rows_read_++ != statement_->limit && running_->check(SQLFetch(running_->get())) != SQL_NO_DATA;
        if (!has_more) return;
        for (size_t i = 0; i < block.width; ++i) {
          const ValueType type = statement_->type_of(i);
          const bool has_value = append_odbc_value(block.text, *running_, static_cast<SQLUSMALLINT>(i + 1), type);
          block.end_cell(has_value ? std::optional(type) : std::nullopt);
        }
      }
    });
    if (!has_more) running_.reset();
    return has_more;
  }

  std::string hold_snapshot(const std::string& /*shared*/) override {
    // Where that is a snapshot, SERIALIZABLE would lock the rows that are read, or be refused by a standby.
    const uintptr_t isolation = product_ == Product::Other ? SQL_TXN_SERIALIZABLE : SQL_TXN_REPEATABLE_READ;
    if (!set(SQL_ATTR_TXN_ISOLATION, isolation) || !set(SQL_ATTR_AUTOCOMMIT, SQL_AUTOCOMMIT_OFF)) {
      throw DatabaseError(Cause::Other, "cannot be read in one transaction: " + session_->complaint().second);
    }
    return {};
  }

  std::string schema_version(const std::vector<std::string>& mapped) override {
    if (product_ == Product::Other) return {};
    return product_ == Product::PostgreSql ? postgresql_schema_version(*this) : mariadb_schema_version(*this, mapped);
  }

  std::vector<std::string> table_names() override {
    WideText kind("TABLE");
    std::vector<std::string> names;
    for (const auto& row : catalog(
             [&](SQLHSTMT to) { return SQLTablesW(to, nullptr, 0, nullptr, 0, nullptr, 0, kind.data(), SQL_NTS); })) {
      try {
        if (std::ranges::count(names, row[2]) == 0 && describe_table({{row[2], true}})) names.push_back(row[2]);
      } catch (const DatabaseError& error) {
        // It may not be read, or is of another schema and so cannot be named alone.
        if (error.cause() != Cause::Statement) throw;
      }
    }
    return names;
  }

  std::optional<Table> describe_table(const std::vector<Identifier>& name) override {
    Table table;
    for (const Identifier& part : name) {
      table.name = folded(part);
      table.sql += (table.sql.empty() ? "" : ".") + quote(table.name, quote_mark_);
    }
    try {
      read_columns(table);
      if (!table.columns.empty()) read_keys(table, odbc_column_attribute(*running_, 1, SQL_DESC_SCHEMA_NAME));
    } catch (const DatabaseError&) {
      const std::string state = running_ ? running_->complaint().first : "";
      if (state == "42S02" || state == "42P01") return std::nullopt;
      if (state != "IM001" && state != "HYC00") throw;  // A driver need not be able to list keys.
    }
    running_.reset();
    return table;
  }

  Table describe_query(const std::string& query) override {
    Table view{.sql = as_subquery(query)};
    read_columns(view);
    running_.reset();
    return view;
  }

 private:
  enum class Product { PostgreSql, MariaDb, Other };

  /// What the driver reads when the statement is executed.
  struct Bound {
    int64_t integer = 0;
    WideText text;
  };

  bool set(SQLINTEGER attribute, uintptr_t value) {
    return SQL_SUCCEEDED(SQLSetConnectAttrW(session_->get(), attribute, as_attribute(value), 0));
  }
  uintptr_t timeout_seconds() const { return std::chrono::ceil<std::chrono::seconds>(patience.timeout).count(); }

  const OdbcHandle& new_statement() {
    running_.emplace(SQL_HANDLE_STMT, &*session_);
    SQLSetStmtAttrW(running_->get(), SQL_ATTR_QUERY_TIMEOUT, as_attribute(timeout_seconds()), 0);
    return *running_;
  }

  void patiently(const std::function<void()>& call) const {
    const std::stop_callback on_stop(patience.stop, [handle = running_->get()] { SQLCancel(handle); });
    try {
      if (!patience.stop.stop_requested()) call();
    } catch (const DatabaseError& error) {
      if (patience.stop.stop_requested()) throw Cancelled();
      // Not every driver says by the state that the connection is lost.
      SQLUINTEGER is_dead = SQL_CD_FALSE;
      if (error.cause() == Cause::Other)
        SQLGetConnectAttrW(session_->get(), SQL_ATTR_CONNECTION_DEAD, &is_dead, 0, nullptr);
      if (is_dead == SQL_CD_TRUE) throw broken_off(running_->complaint().second);
      throw;
    }
    if (patience.stop.stop_requested()) throw Cancelled();
  }

  void bind(const Parameter& parameter, std::deque<Bound>& all) const {
    const auto& value = std::get<RawValue>(parameter.value);
    const auto* integer = std::get_if<int64_t>(&value);
    const std::string text = integer != nullptr ? "" : std::get<std::string>(value);
    Bound& bound = all.emplace_back(Bound{integer != nullptr ? *integer : 0, WideText(text)});
    const auto as = [&](SQLSMALLINT held, SQLSMALLINT sent, size_t places, void* data) {
      running_->check(SQLBindParameter(running_->get(), static_cast<SQLUSMALLINT>(all.size()), SQL_PARAM_INPUT, held,
                                       sent, std::max<size_t>(1, bound.text.size()), static_cast<SQLSMALLINT>(places),
                                       data, 0, nullptr));
    };
    if (integer != nullptr) return as(SQL_C_SBIGINT, SQL_BIGINT, 0, &bound.integer);
    if (parameter.type != "numeric") return as(SQL_C_WCHAR, SQL_WVARCHAR, 0, bound.text.data());
    as(SQL_C_WCHAR, SQL_DECIMAL, text.size() - 1 - std::min(text.find('.'), text.size() - 1), bound.text.data());
  }

  size_t column_count() const {
    SQLSMALLINT count = 0;
    running_->check(SQLNumResultCols(running_->get(), &count));
    return count;
  }

  Rows catalog(const std::function<SQLRETURN(SQLHSTMT)>& call) {
    static const Statement as_text;
    statement_ = &as_text;
    const OdbcHandle& handle = new_statement();
    patiently([&] { handle.check(call(handle.get())); });
    return read_texts();
  }

  std::string folded(const Identifier& name) const {
    if (!name.delimited && name_case_ == SQL_IC_UPPER) return boost::to_upper_copy(name.text, std::locale::classic());
    return !name.delimited && name_case_ == SQL_IC_LOWER ? lower_case(name.text) : name.text;
  }

  /// It leaves the statement open.
  void read_columns(Table& table) {
    const Statement statement{.text = fmt::format("SELECT * FROM {} v WHERE 1 = 0", table.sql)};
    start(statement);
    for (size_t i = 1; i <= column_count(); ++i) {
      Column& column = table.columns.emplace_back(odbc_column(*running_, static_cast<SQLUSMALLINT>(i), quote_mark_));
      // What a driver calls text may be of a type that has no order, such as json.
      if (column.type == ValueType::Text && !column.searchable) column.numbered_by = "CAST({} AS VARCHAR(4000))";
      if (product_ != Product::PostgreSql) continue;
      if (column.type == ValueType::Text) column.numbered_by = "CAST({} AS text) COLLATE \"C\"";
      // Its driver changes years before 1 and after 9999.
      if (column.type == ValueType::Date || column.type == ValueType::DateTime) column.read_as = kPostgreSql.as_text;
    }
  }

  void read_keys(Table& table, const std::string& schema_name) {
    WideText schema(schema_name);
    WideText name(table.name);
    const Rows primary = catalog(
        [&](SQLHSTMT to) { return SQLPrimaryKeysW(to, nullptr, 0, schema.or_null(), SQL_NTS, name.data(), SQL_NTS); });
    for (const auto& row : primary) table.primary_key.push_back(table.column_named(row[3]));
    const auto is_of_this_table = [&](const auto& row) {
      return row[1] == schema_name && row[2] == table.name && table.column_named(row[3]) < table.columns.size();
    };
    if (!std::ranges::all_of(primary, is_of_this_table)) table.primary_key.clear();
    if (!table.primary_key.empty()) table.keys.push_back(table.primary_key);

    enum Field {
      kParentCatalog,
      kParentSchema,
      kParentTable,
      kParentColumn,
      kCatalog,
      kSchema,
      kColumn = 7,
      kPlace,
      kKeyName = 11
    };
    Rows foreign = catalog([&](SQLHSTMT to) {
      return SQLForeignKeysW(to, nullptr, 0, nullptr, 0, nullptr, 0, nullptr, 0, schema.or_null(), SQL_NTS, name.data(),
                             SQL_NTS);
    });
    std::ranges::stable_sort(foreign, {}, [](const auto& row) { return row[kKeyName]; });
    for (const auto& row : foreign) {
      // A parent is known by its name alone.
      if (row[kParentCatalog] != row[kCatalog] || row[kParentSchema] != row[kSchema]) continue;
      add_foreign_key_column(table, row[kPlace] == "1", row[kColumn], row[kParentTable], row[kParentColumn]);
    }
  }

  OdbcHandle environment_{SQL_HANDLE_ENV, nullptr};
  std::optional<OdbcHandle> session_, running_;
  const Statement* statement_ = nullptr;
  uint64_t rows_read_ = 0;
  char quote_mark_ = '"';
  SQLUSMALLINT name_case_ = SQL_IC_MIXED;
  Product product_ = Product::Other;
};

class OdbcDriver final : public Driver {
 public:
  explicit OdbcDriver(const SourceConfig& config) : address_(odbc_address(config)) {}

  std::string address() const override { return address_.shown; }
  const Dialect& dialect() const override { return kGenericSql; }

  // Nothing cancels a login, SQLCancel may itself wait for the server, and a driver may leave time-outs to the server.
  std::unique_ptr<Connection> connect(const Patience& patience) const override {
    const auto connect = [text = address_.connection_string](const Patience& own_patience) {
      auto connection = std::make_unique<OdbcConnection>(text, own_patience);
      connection->adapt_to_product();
      return connection;
    };
    return connect_abandonably(connect, patience);
  }

 private:
  OdbcAddress address_;
};

}  // namespace

std::unique_ptr<Driver> make_odbc_driver(const SourceConfig& config) { return std::make_unique<OdbcDriver>(config); }

}  // namespace weft::federation::sql
