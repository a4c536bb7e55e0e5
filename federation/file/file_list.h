#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "rdf/read/reader.h"

namespace weft::federation {

/// A file as it was at one moment. Two that are equal are taken to have the same content.
struct DataFile {
  std::filesystem::path path;
  rdf::Syntax syntax = rdf::Syntax::Turtle;
  /// A pipe or a terminal, which gives its bytes only once.
  bool is_stream = false;
  std::array<int64_t, 4> version{};  // Inode, size, and when content and status last changed.

  friend bool operator==(const DataFile&, const DataFile&) = default;
};

/// The files that these paths name, each once. A path that does not exist as written may hold wildcards.
/// Throws InputError if one names no file, or one of an unknown syntax.
std::vector<DataFile> list_files(const std::vector<std::string>& paths);

}  // namespace weft::federation
