#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "federation/positions.h"
#include "rdf/batch.h"
#include "rdf/read/reader.h"

/// Triple Pattern Fragments (https://linkeddatafragments.org/specification/triple-pattern-fragments/).
namespace weft::federation::fragments {

/// How to ask a server for a pattern.
struct SearchForm {
  std::string address;
  /// The names of the parameters, by position. That of the graph is empty unless the server has graphs.
  std::array<std::string, 4> parameters;
  /// The IRI that selects the default graph, if there is one.
  std::string default_graph;
};

struct Page {
  /// The data, without what the server says about the page, in kQuadColumns.
  rdf::Batch quads;
  /// The server's estimate for the whole fragment.
  int64_t count = 0;
  std::string next;  // Empty on the last page.
  std::optional<SearchForm> form;
};

/// Throws Error, with a message that can follow "source 'NAME' ", unless the file is a page of a fragment.
Page read_page(const std::filesystem::path& file, rdf::Syntax syntax, const std::string& base);

}  // namespace weft::federation::fragments
