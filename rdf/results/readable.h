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

/// `text` with everything that a terminal would act on, and every byte that is not UTF-8, written as an escape.
std::string for_terminal(std::string_view text);
/// The columns that valid UTF-8 fills on a terminal.
size_t terminal_width(std::string_view text);

}  // namespace weft::rdf
