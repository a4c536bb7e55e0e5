#pragma once

#include <map>

#include "federation/source_config.h"

namespace weft::federation::sql {

/// libpq's connection keywords, with their values.
using PostgreSqlOptions = std::map<std::string, std::string>;

/// From `url`, `user` and `password`. Throws an InputError that repeats no part of them.
PostgreSqlOptions postgresql_options(const SourceConfig& config);
/// A URL with no password.
std::string postgresql_address(PostgreSqlOptions options);

}  // namespace weft::federation::sql
