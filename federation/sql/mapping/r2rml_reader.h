#pragma once

#include <filesystem>

#include "federation/sql/mapping/mapping.h"

namespace weft::federation::sql {

/// Throws InputError, with the file, the line and the triples map, for all that is wrong whatever the database holds.
Mapping read_r2rml(const std::filesystem::path& file, const std::string& base);

}  // namespace weft::federation::sql
