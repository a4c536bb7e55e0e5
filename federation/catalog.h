#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "federation/settings.h"
#include "federation/source_config.h"
#include "sparql/algebra.h"
#include "weft/server_settings.h"

namespace weft::federation {

class Source;

using MakeSource = std::function<std::unique_ptr<Source>(SourceConfig)>;
/// A kind of source that a caller of the library defines. It takes the keys that weft itself does not know.
using OwnKind = std::function<MakeSource(const std::map<std::string, std::string>& keys)>;
using OwnKinds = std::map<std::string, OwnKind>;

struct Catalog {
  using Value =
      std::variant<std::string, bool, int64_t, double, std::vector<std::string>, std::map<std::string, std::string>>;

  std::vector<SourceConfig> sources;
  Settings settings;
  sparql::Prefixes prefixes;
  ServerSettings server;
  /// The files of the RDFS schema. With none, there is no reasoning.
  std::vector<std::filesystem::path> ontology;
  OwnKinds own_kinds;
  /// By name, the sources that a caller of the library makes.
  std::map<std::string, MakeSource> own_sources;
  /// Empty unless it was read from one.
  std::filesystem::path file;

  /// Adds the endpoint, database or files that `location` names, as `-s` does.
  void add_location(const std::string& location);
  /// Adds what `[sources.NAME]` with these keys would.
  void add_source(const std::string& name, const std::map<std::string, Value>& keys);
  /// Throws InputError if its name is taken.
  void add_source(SourceConfig source);
  /// `stem`, with a number if a source has that name.
  std::string free_name(const std::string& stem) const;
  /// All that it and its sources read.
  std::vector<std::filesystem::path> files() const;
};

/// Each throws InputError with file and line. `file` places relative paths, and names the text in messages.
Catalog parse_catalog(std::string_view text, const std::filesystem::path& file, OwnKinds own_kinds = {});
Catalog read_catalog(const std::filesystem::path& file, OwnKinds own_kinds = {});

}  // namespace weft::federation
