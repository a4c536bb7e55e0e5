#pragma once

#include <memory>

#include "federation/source.h"

namespace weft::federation {

/// The RDF files that `config.paths` names, loaded on first use and again when a `probe` finds them changed.
/// Throws InputError for a missing file, a pattern that matches nothing or an unknown extension.
std::unique_ptr<Source> make_file_source(SourceConfig config);

}  // namespace weft::federation
