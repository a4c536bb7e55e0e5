#pragma once

#include "sparql/algebra.h"

/// Conditions for Virtuoso, which neither fails on them nor loses a row that is wanted. It may pass any others.
namespace weft::federation {

/// Passes every row that `filter` does. Null if there is no such condition.
sparql::ExprPtr cautious_filter(const sparql::ExprPtr& filter, bool may_test_resource);

/// Passes every value of the key, a variable that stands only as an object, that is not ordered after `last`. May be
/// null.
sparql::ExprPtr cautious_filter_up_to(const sparql::OrderKey& key, rdf::Term last);

}  // namespace weft::federation
