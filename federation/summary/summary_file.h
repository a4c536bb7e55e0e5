#pragma once

#include "federation/summary/summary.h"

namespace weft::federation {

/// Null if there is none, or if it is damaged or of another format version.
std::shared_ptr<const Summary> load_summary(const SourceConfig& config);
/// Replaces the file in one step, and returns its size. Throws Error.
size_t save_summary(const Summary& summary, const SourceConfig& config);

}  // namespace weft::federation
