#pragma once

#include "federation/view/view.h"

namespace weft::federation::view {

/// A pattern that has the same solutions over what the source holds as `pattern` has over what is seen. Null if its
/// terms would have to be translated on the way back.
sparql::PatternPtr rewritten(const sparql::PatternPtr& pattern, const View& view);

}  // namespace weft::federation::view
