#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "federation/settings.h"
#include "federation/source_config.h"
#include "sparql/algebra.h"

namespace weft::federation {

struct Catalog {
  std::vector<SourceConfig> sources;
  Settings settings;
  sparql::Prefixes prefixes;

  /// Adds the endpoint, database or files that `location` names, as `-s` does.
  void add_location(const std::string& location);
};

/// Each throws InputError with file and line. `file` places relative paths, and names the text in messages.
Catalog parse_catalog(std::string_view text, const std::filesystem::path& file);
Catalog read_catalog(const std::filesystem::path& file);

}  // namespace weft::federation
