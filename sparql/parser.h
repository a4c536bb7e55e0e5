#pragma once

#include <string>
#include <string_view>

#include "sparql/algebra.h"

namespace weft::sparql {

struct ParseOptions {
  /// What error messages call the text.
  std::string file = "query";
  std::string base;
  /// Known before the query declares its own.
  Prefixes prefixes;
};

/// Throws InputError, with file, line, column, and the line with a caret.
Query parse_query(std::string_view text, const ParseOptions& options = {});

}  // namespace weft::sparql
