#pragma once

#include "rdf/arena.h"
#include "weft/term.h"

/// Between the terms of the public API and those of batches.
namespace weft::mediator {

Term public_term(rdf::Term term);
/// A blank node is made in `blank_scope`. Throws InputError for a term that RDF does not allow, and for a blank node
/// if there is no scope.
rdf::Term internal_term(const Term& term, rdf::Arena& arena, std::string_view blank_scope = {});

}  // namespace weft::mediator
