#include "federation/sql/drivers/driver.h"

#include "rdf/iri.h"

namespace weft::federation::sql {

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

}  // namespace weft::federation::sql
