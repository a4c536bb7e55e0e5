#pragma once

#include "federation/catalog.h"

namespace weft::federation {

/// The members of a HeFQUIN federation description or a FedX members file. Throws InputError, with file and line,
/// also for a kind of member that weft lacks.
Catalog read_peer_file(const std::filesystem::path& file);

}  // namespace weft::federation
