#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "federation/source.h"
#include "rdf/read/reader.h"

namespace weft::federation {

/// The RDF files that `config.paths` names, loaded on first use and again when a `probe` finds them changed.
/// Throws InputError for a missing file, a pattern that matches nothing or an unknown extension.
std::unique_ptr<Source> make_file_source(SourceConfig config);

/// The quads to keep in place of some that were read. Their terms need last only as long as those of the argument.
using DeriveQuads = std::function<std::vector<rdf::Quad>(std::span<const rdf::Quad>)>;

/// The same for the files of another file source, with `derive` applied as they are loaded.
std::unique_ptr<Source> make_derived_file_source(SourceConfig config, const Source& files, DeriveQuads derive);

}  // namespace weft::federation
