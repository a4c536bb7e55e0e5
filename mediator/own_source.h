#pragma once

#include "federation/source.h"
#include "weft/extension.h"

namespace weft::mediator {

/// A caller's DataSource as a member of the federation.
std::unique_ptr<federation::Source> make_own_source(federation::SourceConfig config, std::shared_ptr<DataSource> data);

}  // namespace weft::mediator
