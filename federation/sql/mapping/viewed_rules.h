#pragma once

#include "federation/sql/mapping/mapped_database.h"

/// A vocabulary and an ontology as part of a mapping. Queries and exports then cost what they do without.
namespace weft::federation::sql {

/// Whether the view depends on nothing but constants of the mapping, and leaves it of a modest size. Without a mapping,
/// whether that holds for any Direct Mapping.
bool folds_into(const view::View& view, const std::optional<Mapping>& mapping);

/// Makes the rules give what the view shows of their quads, provided that the above holds.
void apply_view(const view::View& view, MappedDatabase& database);

}  // namespace weft::federation::sql
