#pragma once

#include "mediator/source_memory.h"

/// What probes have found is kept in the cache folder, so that the next process need not count again.
namespace weft::mediator {

/// Neither minds a file that is missing, damaged or cannot be written.
void load_findings(const federation::Source& source, SourceMemory& memory);
void save_findings(const federation::Source& source, SourceMemory& memory);

}  // namespace weft::mediator
