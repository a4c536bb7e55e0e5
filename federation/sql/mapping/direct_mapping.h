#pragma once

#include "federation/sql/mapping/mapping.h"
#include "federation/sql/schema.h"

namespace weft::federation::sql {

/// The R2RML mapping that gives the W3C Direct Mapping of these tables.
Mapping direct_mapping(const std::vector<const Table*>& tables, const std::string& base);

}  // namespace weft::federation::sql
