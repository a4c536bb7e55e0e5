#include "federation/sql/driver.h"

#include <fmt/core.h>

#include "rdf/iri.h"

namespace weft::federation::sql {

std::string first_line(std::string_view message) { return std::string(message.substr(0, message.find('\n'))); }

DatabaseError unreachable(std::string_view message) {
  return {
      DatabaseError::Cause::Other,
      fmt::format("cannot be reached: {}; check that it is up, and its 'url' and credentials", first_line(message))};
}

DatabaseError broken_off(std::string_view message) {
  return {DatabaseError::Cause::Disconnected, fmt::format("broke off: {}; check that it is up", first_line(message))};
}

DatabaseError bad_value(std::string_view column, std::string_view found) {
  return {
      DatabaseError::Cause::Other,
      fmt::format("holds {} in its column {}; mend the row, or convert the value in an rr:sqlQuery", found, column)};
}

std::chrono::steady_clock::time_point Patience::deadline() const {
  using Clock = std::chrono::steady_clock;
  return timeout.count() == 0 ? Clock::time_point::max() : Clock::now() + timeout;
}

DatabaseError Patience::timed_out() const {
  return {DatabaseError::Cause::Other,
          fmt::format("sent nothing for {} s; check that it is up and not locked, or raise 'request_timeout'",
                      std::chrono::duration<double>(timeout).count())};
}

std::vector<std::vector<std::string>> Connection::ask(std::string text, const std::vector<std::string>& arguments) {
  Statement statement{.text = std::move(text)};
  for (const std::string& argument : arguments) statement.parameters.push_back({RawValue(argument)});
  start(statement);
  return read_texts();
}

std::vector<std::string> Connection::ask_column(std::string text) {
  std::vector<std::string> values;
  for (std::vector<std::string>& row : ask(std::move(text))) values.push_back(std::move(row[0]));
  return values;
}

std::vector<std::vector<std::string>> Connection::read_texts() {
  std::vector<std::vector<std::string>> rows;
  for (bool more = true; more;) {
    RowBlock block;
    more = read(block, SIZE_MAX);
    for (size_t row = 0; row < block.rows; ++row) {
      std::vector<std::string>& texts = rows.emplace_back();
      for (size_t column = 0; column < block.width; ++column) texts.emplace_back(block.spelling(row, column));
    }
  }
  return rows;
}

std::unique_ptr<Driver> make_driver(const SourceConfig& config) {
  if (!config.base.empty() && !(rdf::is_absolute_iri(config.base) && rdf::has_only_iri_characters(config.base))) {
    throw InputError("'base' must be an absolute IRI, such as http://example.org/");
  }
  if (config.url.starts_with("postgresql://") || config.url.starts_with("postgres://"))
    return make_postgresql_driver(config);
  if (config.url.starts_with("sqlite:")) return make_sqlite_driver(config);
  if (config.url.starts_with("mariadb://") || config.url.starts_with("mysql://")) return make_mariadb_driver(config);
  if (config.url.starts_with("odbc:")) return make_odbc_driver(config);
  if (config.url.starts_with("trino://")) return make_trino_driver(config);
  throw InputError(
      "the 'url' of an SQL source must begin with postgresql://, mariadb://, mysql://, trino://, sqlite: or odbc:, as "
      "in sqlite:shop.db");
}

std::string with_values(const Statement& statement, std::string (*literal)(const Parameter&)) {
  std::string text;
  auto parameter = statement.parameters.begin();
  for (const char c : statement.text) c == '\0' ? text += literal(*parameter++) : text += c;
  return text;
}

std::string as_subquery(const std::string& query) {
  // The query may end in a comment.
  return "(" + query + (query.find("--") == std::string::npos && query.find('#') == std::string::npos ? ")" : "\n)");
}

std::string lower_case(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c | 32) : c;
  return text;
}

}  // namespace weft::federation::sql
