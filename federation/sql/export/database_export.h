#pragma once

#include "federation/quad_reader.h"
#include "federation/sql/mapping/mapped_database.h"

namespace weft::federation::sql {

/// Reads all of a database in one snapshot, on connections of its own. Without a mapping, it uses the Direct Mapping.
/// It and its reader fail with `source.failure()`.
std::unique_ptr<QuadReader> export_database(const Source& source, const Driver& driver, const GivenMapping& mapping,
                                            const ExportRequest& request, const Caller& caller);

}  // namespace weft::federation::sql
