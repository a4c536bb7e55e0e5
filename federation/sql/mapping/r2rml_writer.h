#pragma once

#include "federation/settings.h"
#include "federation/source_config.h"

namespace weft::federation::sql {

/// The Direct Mapping of a database as an R2RML file that is made to be edited. It reads the schema, and so blocks.
/// Throws InputError for a bad `url` or `base`, and Error if the database cannot be read.
std::string write_direct_mapping(const SourceConfig& config, const Settings& settings);

}  // namespace weft::federation::sql
