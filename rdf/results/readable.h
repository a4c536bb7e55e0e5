#pragma once

#include <map>
#include <string>
#include <string_view>

#include "rdf/term.h"

namespace weft::rdf {

/// Whether Turtle reads the lexical form alone, without quotes, as this very number or boolean.
bool is_bare_literal(Term term);

/// Appends the term in the shortest Turtle that reads back as the same term.
void append_turtle(std::string& out, Term term, const std::map<std::string, std::string>& prefixes);

}  // namespace weft::rdf
