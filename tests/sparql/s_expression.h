#pragma once

#include <string>

#include "sparql/algebra.h"

namespace weft::sparql {

/// The algebra node for node, such as `(project (bgp (triple ?s <p> #1)) ?s)`. Hidden variables are numbered as they
/// appear.
std::string to_s_expression(const PatternPtr& pattern);
std::string to_s_expression(const Query& query);

/// Equal up to the names of hidden variables, and apart from base and prefixes.
inline bool same_algebra(const Query& a, const Query& b) { return to_s_expression(a) == to_s_expression(b); }

}  // namespace weft::sparql
