#pragma once

#include <memory>
#include <vector>

#include "federation/source.h"

namespace weft::federation {

/// The RDF files that `config.paths` names, loaded on first use and again when a `probe` finds them changed.
/// Throws InputError for a missing file, a pattern that matches nothing or an unknown extension.
std::unique_ptr<Source> make_file_source(SourceConfig config);

/// A copy of quads in the columns "s", "p", "o" and optionally "g", which is unbound for the default graph.
std::unique_ptr<Source> make_memory_source(SourceConfig config, const std::vector<rdf::Batch>& quads);

}  // namespace weft::federation
