#include <fmt/core.h>

#include "federation/sql/drivers/driver.h"
#include "federation/sql/drivers/trino_client.h"
#include "federation/sql/drivers/trino_types.h"
#include "federation/sql/spelling.h"

namespace weft::federation::sql {
namespace {

using Cause = DatabaseError::Cause;

/// Trino has no sessions, so this is only the statement that is being read.
class TrinoConnection final : public Connection {
 public:
  TrinoConnection(TrinoClient& client, const Patience& first_patience) : Connection(first_patience), client_(client) {}

  ~TrinoConnection() override {
    if (!page_.next.empty()) client_.cancel(page_.next);
  }

  void start(const Statement& statement) override {
    statement_ = &statement;
    take(client_.submit(with_values(statement, trino_literal), patience));
  }

  bool read(RowBlock& block, size_t rows) override {
    while (next_row_ == page_.rows.rows && !page_.next.empty()) take(client_.next_page(page_.next, patience));
    const RowBlock& arrived = page_.rows;
    block.width = arrived.width;
    for (; next_row_ < arrived.rows && !block.is_full(rows); ++next_row_, ++block.rows) {
      for (size_t i = 0; i < arrived.width; ++i) {
        const bool has_value = arrived.type(next_row_, i).has_value();
        if (has_value) append_trino_value(block.text, arrived.spelling(next_row_, i), statement_->type_of(i));
        block.end_cell(has_value ? std::optional(statement_->type_of(i)) : std::nullopt);
      }
    }
    return next_row_ < arrived.rows || !page_.next.empty();
  }

  /// Few connectors have snapshots, and none across catalogs. So sessions may as well read side by side.
  std::string hold_snapshot(const std::string& /*shared*/) override { return "none"; }

  /// One statement for all the tables.
  std::string schema_version(const std::vector<std::string>& mapped) override {
    if (mapped.empty()) {
      return ask_column(
                 "SELECT to_hex(checksum(ROW(table_name, column_name, data_type))) FROM information_schema.columns "
                 "WHERE table_schema = current_schema")
          .at(0);
    }
    std::string tables;
    for (size_t i = 0; i < mapped.size(); ++i) tables += fmt::format("{}{} t{}", i == 0 ? "" : ", ", mapped[i], i);
    std::string version;
    try {
      for (const TrinoPage::Field& field : fields_of(tables)) version += fmt::format("{} {}\n", field.name, field.type);
    } catch (const DatabaseError& error) {
      if (error.cause() != Cause::Statement) throw;
    }
    return version;
  }

  std::vector<std::string> table_names() override {
    std::vector<std::string> names = ask_column(
        "SELECT table_name FROM information_schema.tables WHERE table_schema = current_schema "
        "AND table_type = 'BASE TABLE' ORDER BY 1");
    if (names.empty() && ask("SELECT 1 FROM information_schema.schemata WHERE schema_name = current_schema").empty()) {
      throw DatabaseError(Cause::Other, "has no such schema; end its 'url' in /CATALOG/SCHEMA");
    }
    return names;
  }

  std::optional<Table> describe_table(const std::vector<Identifier>& name) override {
    Table table{.name = lower_case(name.back().text)};
    for (const Identifier& part : name) table.sql += (table.sql.empty() ? "" : ".") + quote(lower_case(part.text), '"');
    try {
      add_columns(table);
    } catch (const DatabaseError&) {
      if (page_.error_name != "TABLE_NOT_FOUND") throw;
      return std::nullopt;
    }
    add_statistics(table);
    return table;
  }

  Table describe_query(const std::string& query) override {
    Table view{.sql = as_subquery(query)};
    add_columns(view);
    return view;
  }

 private:
  void take(TrinoPage page) {
    page_ = std::move(page);
    next_row_ = 0;
    if (!page_.columns.empty()) fields_ = std::move(page_.columns);
    if (!page_.error_message.empty()) {
      const bool is_wrong = page_.error_type == "USER_ERROR" && page_.error_name != "PERMISSION_DENIED";
      throw DatabaseError(is_wrong ? Cause::Statement : Cause::Other, "reports: " + first_line(page_.error_message));
    }
    if (page_.rows.rows > 0 && !statement_->columns.empty() && page_.rows.width != statement_->columns.size()) {
      throw DatabaseError(Cause::Other, "sent other columns than it was asked for; see its log");
    }
  }

  std::vector<TrinoPage::Field> fields_of(const std::string& tables) {
    fields_.clear();
    ask(fmt::format("SELECT * FROM {} LIMIT 0", tables));
    return fields_;
  }

  void add_columns(Table& table) {
    for (const TrinoPage::Field& field : fields_of(table.sql + " t"))
      table.columns.push_back(trino_column(field.name, field.type));
  }

  void add_statistics(Table& table) try {
    enum Field { kColumn = 0, kDistinctValues = 2, kNullShare = 3, kRows = 4 };
    for (const auto& row : ask("SHOW STATS FOR " + table.sql)) {
      if (!row.at(kRows).empty()) table.rows = leading_number(row[kRows]);
      if (const size_t index = table.column_named(row[kColumn]); index < table.columns.size()) {
        table.columns[index].distinct_values = leading_number(row[kDistinctValues]);
        table.columns[index].null_share = leading_number(row[kNullShare]);
      }
    }
  } catch (const DatabaseError&) {
    if (page_.error_message.empty()) throw;  // They only steer cost, so what Trino reports of them does not matter.
  }

  TrinoClient& client_;
  const Statement* statement_ = nullptr;
  TrinoPage page_;
  size_t next_row_ = 0;
  std::vector<TrinoPage::Field> fields_;
};

class TrinoDriver final : public Driver {
 public:
  explicit TrinoDriver(const SourceConfig& config) : client_(config) {}

  std::string address() const override { return client_.address(); }
  const Dialect& dialect() const override { return kTrino; }
  std::unique_ptr<Connection> connect(const Patience& patience) const override {
    return std::make_unique<TrinoConnection>(client_, patience);
  }

 private:
  mutable TrinoClient client_;
};

}  // namespace

std::unique_ptr<Driver> make_trino_driver(const SourceConfig& config) { return std::make_unique<TrinoDriver>(config); }

}  // namespace weft::federation::sql
