#pragma once

#include "federation/source_config.h"

namespace weft::federation::sql {

struct ServerAddress {
  std::string host, socket, database, user, password, ca_file;
  unsigned port = 0;  // 0 for the usual one.
  bool uses_tls = false;
  /// A URL with no password.
  std::string shown;
};

/// From `url`, `user` and `password`. Throws an InputError that repeats no part of them, but says that the URL should
/// look like `form`.
ServerAddress server_address(const SourceConfig& config, std::string_view form);

}  // namespace weft::federation::sql
