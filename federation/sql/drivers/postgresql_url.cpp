#include "federation/sql/drivers/postgresql_url.h"

#include <libpq-fe.h>

#include <memory>
#include <sstream>

#include "weft/error.h"

namespace weft::federation::sql {
namespace {

/// Part of a password with a bare '@' or '/' is taken for the host, the port or the database, which messages show.
bool splits_a_password(std::string_view url, const PostgreSqlOptions& options) {
  const auto value = [&](const char* keyword) { return options.contains(keyword) ? options.at(keyword) : ""; };
  const std::string_view rest = url.substr(url.find("//") + 2);
  const std::string_view before_query = rest.substr(0, rest.find('?'));
  return before_query.find('@', before_query.find_first_of("/@") + 1) != std::string_view::npos ||
         value("port").find_first_not_of("0123456789,") != std::string::npos;
}

}  // namespace

PostgreSqlOptions postgresql_options(const SourceConfig& config) {
  // libpq's own message would quote the URL.
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parsed(
      PQconninfoParse(config.url.c_str(), nullptr), PQconninfoFree);
  PostgreSqlOptions options = {{"fallback_application_name", "weft"}};
  for (const PQconninfoOption* option = parsed.get(); option != nullptr && option->keyword != nullptr; ++option) {
    if (option->val != nullptr) options[option->keyword] = option->val;
  }
  if (!parsed || splits_a_password(config.url, options)) {
    throw InputError(
        "the 'url' is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE; "
        "percent-encode any '@', '/' or '%' in a password, or give it as 'password'");
  }
  if (!config.user.empty()) options["user"] = config.user;
  if (!config.password.empty()) options["password"] = config.password;
  options["client_encoding"] = "UTF8";
  return options;
}

std::string postgresql_address(PostgreSqlOptions options) {
  std::string address = "postgresql://";
  if (options.contains("user")) address += options["user"] + "@";
  std::istringstream hosts(options["host"]);
  std::istringstream ports(options["port"]);
  for (std::string host, port; std::getline(hosts, host, ',');) {
    std::getline(ports, port, ',');  // One port may stand for all hosts.
    address.append(host).append(port.empty() ? "" : ":").append(port).append(hosts.eof() ? "" : ",");
  }
  return address + "/" + options["dbname"];
}

}  // namespace weft::federation::sql
