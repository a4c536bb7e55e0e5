#pragma once

#include "sparql/algebra.h"

namespace weft::sparql {

/// Whether evaluating the pattern again, on the same data, is sure to give the same solutions. It errs towards no.
bool is_repeatable(const PatternPtr& pattern);

}  // namespace weft::sparql
