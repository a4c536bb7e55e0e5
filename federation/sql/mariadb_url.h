#pragma once

#include "federation/source_config.h"

namespace weft::federation::sql {

struct MariaDbAddress {
  std::string host, socket, database, user, password, ca_file;
  unsigned port = 0;  // 0 for the usual one.
  bool uses_tls = false;
  /// A URL with no password.
  std::string shown;
};

/// From `url`, `user` and `password`. Throws an InputError that repeats no part of them.
MariaDbAddress mariadb_address(const SourceConfig& config);

}  // namespace weft::federation::sql
