#pragma once

#include "rdf/results/reader.h"

namespace weft::federation {

/// Reads the Turtle in which Virtuoso writes a result set: a statement for each row. Numbers get the datatype that
/// their spelling says, and a text that is cut between two rows looks whole; `TurtleForm` makes up for both.
std::unique_ptr<rdf::ResultReader> make_turtle_reader(std::vector<rdf::Variable> variables, std::string blank_scope);

}  // namespace weft::federation
