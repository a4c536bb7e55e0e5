#pragma once

#include <string_view>

#include "federation/source_config.h"
#include "federation/toml_values.h"

namespace weft::federation {

/// `key` is one that some kind of source takes. Throws InputError for a bad value.
void read_source_key(SourceConfig& source, std::string_view key, const toml::node& value);

}  // namespace weft::federation
