#pragma once

#include "federation/sql/mapping/mapping.h"
#include "federation/view/vocabulary.h"

/// A vocabulary as part of a mapping. Queries and exports then cost what they do without one.
namespace weft::federation::sql {

/// Whether the vocabulary renames nothing but constants of the mapping. Without a mapping, of any Direct Mapping.
bool renames_only_constants(const view::Vocabulary& vocabulary, const std::optional<Mapping>& mapping);

/// Gives the mapping's triples in the global terms, provided that the above holds.
Mapping renamed(Mapping mapping, const view::Vocabulary& vocabulary);

}  // namespace weft::federation::sql
