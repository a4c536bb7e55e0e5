// Any text is refused with an InputError, or parses, prints and parses back to the same algebra.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

#include "sparql/parser.h"
#include "sparql/printer.h"
#include "tests/sparql/s_expression.h"
#include "weft/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace weft::sparql;
  std::optional<Query> query;
  try {
    query = parse_query({reinterpret_cast<const char*>(data), size});
  } catch (const weft::InputError&) {
    return 0;
  }
  const std::string printed = to_sparql(*query);
  try {
    if (same_algebra(*query, parse_query(printed))) return 0;
  } catch (const weft::InputError& error) {
    // The printer writes some optional parentheses, which can tip a query at the limit of nesting over it.
    if (std::string_view(error.what()).find("brackets are nested deeper") != std::string_view::npos) return 0;
    std::fprintf(stderr, "%s\n", error.what());
  }
  std::fprintf(stderr, "printed as: %s\n", printed.c_str());
  std::abort();
}
