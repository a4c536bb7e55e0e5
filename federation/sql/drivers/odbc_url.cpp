#include "federation/sql/drivers/odbc_url.h"

#include <boost/algorithm/string/trim.hpp>

#include "federation/sql/sql_text.h"
#include "weft/error.h"

namespace weft::federation::sql {
namespace {

/// Cuts off the first KEY=VALUE. A value in braces may hold semicolons, and "}}" for a brace.
std::string_view take_attribute(std::string_view& text) {
  size_t end = text.find_first_of(";{");
  if (end != std::string_view::npos && text[end] == '{') {
    end = text.find('}', end);
    while (end != std::string_view::npos && text.substr(end).starts_with("}}")) end = text.find('}', end + 2);
    end = text.find(';', end);
  }
  const std::string_view attribute = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), attribute.size() + 1));
  return attribute;
}

void append(std::string& attributes, std::string_view one) { attributes.append(attributes.empty() ? "" : ";") += one; }

/// PostgreSQL's driver takes the braces for a part of a user's name, and decodes + and % in a password that has none.
std::string braced_if_it_has(std::string_view special, const std::string& value) {
  const bool is_plain = value.find_first_of(special) == std::string::npos && boost::trim_copy(value) == value;
  return is_plain ? value : "{" + quote(value, '}').substr(1);
}

}  // namespace

OdbcAddress odbc_address(const SourceConfig& config) {
  std::string given = config.url.substr(config.url.find(':') + 1);
  if (given.empty()) throw InputError("the 'url' names no data source; write it as odbc:DSN");
  if (given.find('=') == std::string::npos) given.insert(0, "DSN=");
  OdbcAddress address;
  for (std::string_view rest = given; !rest.empty();) {
    const std::string_view attribute = take_attribute(rest);
    const std::string key = lower_case(boost::trim_copy(std::string(attribute.substr(0, attribute.find('=')))));
    // Of a keyword that is repeated, ODBC has drivers take the first.
    if (key.empty() || (key == "uid" && !config.user.empty()) || (key == "pwd" && !config.password.empty())) continue;
    append(address.connection_string, attribute);
    const bool is_public = key == "dsn" || key == "driver" || key == "server" || key == "port" || key == "database";
    if (is_public && attribute.find(';') == std::string_view::npos) append(address.shown, attribute);
  }
  if (!config.user.empty()) append(address.connection_string, "UID=" + braced_if_it_has(";{}", config.user));
  if (!config.password.empty()) {
    append(address.connection_string, "PWD=" + braced_if_it_has(";{}[](),?*=!@+%", config.password));
  }
  address.shown.insert(0, "odbc:");
  return address;
}

}  // namespace weft::federation::sql
