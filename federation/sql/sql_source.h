#pragma once

#include <memory>

#include "federation/source.h"

namespace weft::federation {

/// A database, seen through its R2RML mapping or else the Direct Mapping. Reads the mapping, but contacts nothing.
/// Throws InputError for a bad URL or mapping.
std::unique_ptr<Source> make_sql_source(SourceConfig config);

}  // namespace weft::federation
