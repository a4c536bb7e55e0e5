#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>

#include "rdf/term.h"

namespace weft::rdf {

enum class Syntax : uint8_t { Turtle, TriG, NTriples, NQuads, RdfXml };

/// How deep blank nodes, collections and XML elements may nest.
inline constexpr size_t kMaxDocumentDepth = 2000;

struct Quad {
  Term subject, predicate, object;
  Term graph;       // Unbound in the default graph.
  size_t line = 0;  // Where the object is written, counted from 1.
};

/// Takes a document's quads in order, a block at a time. Their terms last only until it returns.
using QuadHandler = std::function<void(std::span<const Quad>)>;

struct ReadOptions {
  /// What relative IRIs are resolved against. Empty for the file's own URL.
  std::string base;
  /// Letters and digits that no other document has. See Arena::blank.
  std::string blank_scope = "b";
  std::stop_token stop;
};

std::string file_url(const std::filesystem::path& file);

/// The syntax that the extension names, in any case and before any ".gz".
std::optional<Syntax> known_syntax_of(const std::filesystem::path& file);
/// The same, but throws InputError for an unknown one.
Syntax syntax_of(const std::filesystem::path& file);

/// Streams a file or a pipe, gzipped or not, through `handler`, and blocks until its end. Throws InputError, as
/// "FILE:LINE: cause", at the first fault, and Cancelled on a stop. Safe from many threads.
void read_file(const std::filesystem::path& file, Syntax syntax, ReadOptions options, const QuadHandler& handler);

}  // namespace weft::rdf
