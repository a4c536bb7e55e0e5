#pragma once

#include <string>
#include <string_view>

namespace weft::rdf {

/// `text` with everything that a terminal would act on, and every byte that is not UTF-8, written as an escape.
std::string for_terminal(std::string_view text);
/// The columns that such a text fills.
size_t terminal_width(std::string_view text);

}  // namespace weft::rdf
