#pragma once

#include "weft/mediator.h"

namespace weft::mediator {

/// The plan in `statistics`, with what its operators did if `how.analyze`.
std::string explanation(const Statistics& statistics, const ExplainOptions& how);

}  // namespace weft::mediator
