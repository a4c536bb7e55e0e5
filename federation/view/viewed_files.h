#pragma once

#include <memory>

#include "federation/source.h"
#include "federation/view/view.h"

namespace weft::federation::view {

/// The files of a file source. They are held in memory anyway, so the view is applied once, as they are loaded.
/// `config` is as for a ViewSource.
std::unique_ptr<Source> make_viewed_files(SourceConfig config, const Source& files, std::shared_ptr<const View> view);

/// The closure of the ontology itself.
std::unique_ptr<Source> make_ontology_source(SourceConfig config, const RdfsSchema& schema);

}  // namespace weft::federation::view
