#pragma once

#include "federation/source_config.h"

namespace weft::federation::sql {

struct OdbcAddress {
  std::string connection_string;
  /// A URL with only the parts that are sure to be no secret.
  std::string shown;
};

/// From `url`, `user` and `password`. Throws InputError.
OdbcAddress odbc_address(const SourceConfig& config);

}  // namespace weft::federation::sql
